/** The form as the API's fields. It throws a sentence for the user. */
export function uploadBody(form: HTMLFormElement): FormData {
  const body = new FormData(form);
  const lines = String(body.get("tags")).split("\n");
  for (const line of lines.map((each) => each.trim()).filter(Boolean)) {
    const equals = line.indexOf("=");
    if (equals < 1) throw new Error(`Other tags: write "${line}" as name=value.`);
    body.append(`tag.${line.slice(0, equals).trim()}`, line.slice(equals + 1).trim());
  }
  body.set("notify", String(body.has("notify")));
  for (const [name, value] of [...body]) {
    if (value === "" || name === "tags" || name === "csrfmiddlewaretoken") body.delete(name);
  }
  return body;
}

/** The API's errors name the field that would settle them, as in `decimal=comma`. This shows that field. */
export function revealFields(form: HTMLFormElement, message: string): void {
  for (const field of form.querySelectorAll<HTMLInputElement>("details [name]")) {
    const named = new RegExp(`\\b${field.name}[=:]|\`${field.name}\`|field ${field.name}\\b`).test(message);
    field.classList.toggle("suggested", named);
    if (named) field.closest("details")?.setAttribute("open", "");
  }
}
