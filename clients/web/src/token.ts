/** The access token, which is kept for the life of the tab. */
import { byId } from "./dom";

const KEY = "fracture-token";
let question: Promise<boolean> | null = null;

export function storedToken(): string | null {
  return sessionStorage.getItem(KEY);
}

/** Resolves to whether a token was given. Requests that are refused meanwhile share the question. */
function askForToken(): Promise<boolean> {
  question ??= new Promise((resolve) => {
    const dialog = byId<HTMLDialogElement>("token-dialog");
    const input = byId<HTMLInputElement>("token");
    byId("token-reason").textContent = storedToken()
      ? "The daemon does not know that token. Try another."
      : "This daemon needs a token. Whoever runs it can give you one.";
    dialog.returnValue = input.value = "";
    dialog.onclose = () => {
      const given = dialog.returnValue === "use";
      if (given) sessionStorage.setItem(KEY, input.value.trim());
      question = null;
      resolve(given);
    };
    dialog.showModal();
  });
  return question;
}

/** Sends the request again for as long as it is refused and the user gives another token. */
export async function fetchWithToken(url: RequestInfo | URL, options?: RequestInit): Promise<Response> {
  for (;;) {
    const token = storedToken();
    const headers = new Headers(options?.headers);
    if (token) headers.set("Authorization", `Bearer ${token}`);
    const reply = await fetch(url, { ...options, headers });
    if (reply.status !== 401 || (token === storedToken() && !(await askForToken()))) return reply;
  }
}
