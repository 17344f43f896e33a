// Calls to the server. A token comes in the link's fragment, which browsers never send or log.
const token = new URLSearchParams(location.hash.slice(1)).get("token");

export async function post(path, body, signal) {
  const isFile = body instanceof Blob;
  const headers = { "Content-Type": isFile ? "application/octet-stream" : "application/json" };
  if (token) headers.Authorization = `Bearer ${token}`;
  let response;
  try {
    response = await fetch(`api/${path}`, { method: "POST", headers, body: isFile ? body : JSON.stringify(body), signal });
  } catch (error) {
    throw signal?.aborted ? error : new Error("plainmed did not answer. Is it still running?");
  }
  if (!response.ok) throw new Error((await response.json()).detail);
  return response;
}

export const ask = async (path, body) => (await post(path, body)).json();

export async function* events(path, body, signal) {
  const reader = (await post(path, body, signal)).body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let part = await reader.read(); !part.done; part = await reader.read()) {
    const lines = (rest + part.value).split("\n");
    rest = lines.pop();
    for (const line of lines) yield JSON.parse(line);
  }
}
