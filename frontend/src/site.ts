// What every page loads. Handlers sit on the document, so they also serve parts that arrive later.
import "./styles/site.css";
import { enableCopying } from "./site/copy";
import { restoreDraft } from "./site/drafts";
import { enableFolded } from "./site/folded";
import { enableForms } from "./site/forms";
import { enableKeys } from "./site/keys";
import { reloadWhenJudged } from "./site/pending";
import { enablePicking } from "./site/picking";
import { showCurrentTabs } from "./site/tabs";
import { enableThemeToggle } from "./site/theme";

enableThemeToggle();
enableCopying();
enableFolded();
enableForms();
enablePicking();
enableKeys();
showCurrentTabs();
restoreDraft();
void reloadWhenJudged();
