// Calls to the REST API with the browser's sign-in.

export class ApiError extends Error {
  // A status of 0 means that the server was not reached.
  constructor(status, message, body = {}) {
    super(message);
    this.status = status;
    this.body = body;
  }
}

const TIMEOUT_MS = 20000;

export async function call(method, url, body, { keepalive = false } = {}) {
  const token = document.cookie.match(/(?:^|; )csrftoken=([^;]*)/)?.[1] ?? "";
  const isForm = body instanceof FormData;
  let reply, text;
  try {
    reply = await fetch(url, {
      method,
      keepalive,
      headers: { ...(isForm || { "Content-Type": "application/json" }), "X-CSRFToken": token },
      body: isForm ? body : body && JSON.stringify(body),
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    text = await reply.text();
  } catch {
    throw new ApiError(0, "The server cannot be reached.");
  }
  const isJson = reply.headers.get("Content-Type")?.includes("json");
  const data = text && isJson ? JSON.parse(text) : null;
  if (reply.ok) return data;
  throw new ApiError(reply.status, data?.message ?? `The server answered ${reply.status}.`, data);
}
