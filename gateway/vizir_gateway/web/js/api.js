// The HTTP API. A failure is an Error with the server's message.

async function answer(url, options) {
  const response = await fetch(url, options).catch((error) => {
    throw error.name === "AbortError" ? error : new Error("The server does not answer. Is “vizir serve” still running?");
  });
  if (response.ok) return response;
  const body = await response.json().catch(() => null);
  throw new Error(body?.error?.message ?? `The server answered ${response.status}.`);
}

const request = async (path, options) => (await answer(`/api/${path}`, options)).json();
export const getBlob = async (url) => (await answer(url)).blob();

// encodeURIComponent refuses the lone surrogates that stand for odd bytes in a path.
const encoded = (value) =>
  String(value).replace(/./gsu, (character) =>
    /\p{Cs}/u.test(character) ? `%${(character.charCodeAt(0) & 0xff).toString(16)}` : encodeURIComponent(character));

function withQuery(path, parameters) {
  const query = Object.entries(parameters).map(([name, value]) => `${encoded(name)}=${encoded(value)}`);
  return query.length ? `${path}?${query.join("&")}` : path;
}

const withJson = (method) => (path, body = {}, signal) =>
  request(path, { method, headers: { "Content-Type": "application/json" }, body: JSON.stringify(body), signal });

export const get = (path, parameters = {}, signal) => request(withQuery(path, parameters), { signal });
export const post = withJson("POST");
export const put = withJson("PUT");

export const send = (path, blob, parameters = {}) =>
  request(withQuery(path, parameters), { method: "POST", headers: { "Content-Type": "application/octet-stream" }, body: blob });
export const upload = (blob) => send("uploads", blob);

export const getItem = (id) => get(`items/${encoded(id)}`);
export const itemUrl = (id, part) => `/api/items/${encoded(id)}/${part}`;
export const previewUrl = (example) =>
  example.upload ? `/api/uploads/${encoded(example.upload)}/preview` : itemUrl(example.item, "preview");
