export interface Point {
  workload: string;
  concurrency: number | null;
  metrics: Record<string, { value: number; stddev: number | null; n: number | null }>;
}

export interface Run {
  url: string | null;
  tags: Record<string, string>;
  started_at: string;
  commit: string | null;
  format: string;
  results?: Point[];
}

export interface Answer {
  runs: Run[];
  warnings: { message: string }[];
  // False for a dry run, and if every run was stored before.
  created: boolean;
}

/** Posts to the API's upload route. It rejects with a sentence for the user. Fetch cannot report progress. */
export function send(
  address: string,
  body: FormData,
  csrfToken: string,
  signal: AbortSignal,
  onProgress: (share: number) => void,
): Promise<Answer> {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("POST", address);
    request.responseType = "json";
    request.setRequestHeader("X-CSRFToken", csrfToken);
    request.upload.onprogress = ({ loaded, total }) => onProgress(total ? loaded / total : 0);
    request.onload = () => {
      const { status, response } = request;
      if (response?.runs) resolve({ ...response, created: status === 201 });
      else reject(new Error(response?.detail ?? `The server answered with status ${status}. Try again.`));
    };
    request.onerror = () =>
      reject(
        new Error("The file did not reach the server. Check the connection, and choose the file again."),
      );
    signal.onabort = () => request.abort();
    request.send(body);
  });
}
