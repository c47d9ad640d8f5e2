// What every page loads. Handlers sit on the document, so they also serve parts that arrive later.
import "./styles/site.css";
import { enableCopying } from "./site/copy";
import { enableForms } from "./site/forms";
import { enableThemeToggle } from "./site/theme";

enableThemeToggle();
enableCopying();
enableForms();
