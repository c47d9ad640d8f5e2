import type { Fields } from "./model";

/** The request may or may not have had its effect. */
export class LostAnswer extends Error {}

/**
 * Posts the form's files with these fields. It rejects with a sentence for the user, and never settles once
 * aborted. Fetch cannot report progress.
 */
export function send<Answer>(
  address: string,
  form: HTMLFormElement,
  fields: Fields,
  signal: AbortSignal,
  onProgress: (share: number) => void,
): Promise<Answer> {
  const [all, body] = [new FormData(form), new FormData()];
  for (const [name, value] of all) {
    if (value instanceof File && value.name) body.append(name, value);
  }
  for (const [name, value] of Object.entries(fields)) body.append(name, value);
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("POST", address);
    request.responseType = "json";
    request.setRequestHeader("X-CSRFToken", String(all.get("csrfmiddlewaretoken")));
    request.upload.onprogress = ({ loaded, total }) => onProgress(total ? loaded / total : 0);
    request.onload = () => {
      const { status, response } = request;
      const message = response?.detail ?? `The server answered with status ${status}.`;
      if (status < 300 && response) resolve(response);
      // A proxy that gives up waiting answers with a 5xx, while the server carries on.
      else reject(status >= 400 && status < 500 ? new Error(message) : new LostAnswer(message));
    };
    request.onerror = () =>
      reject(
        new LostAnswer(
          "The server can't be reached. If the file has changed since you chose it, choose it again.",
        ),
      );
    signal.onabort = () => request.abort();
    request.send(body);
  });
}
