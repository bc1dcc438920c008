async function call(path, options) {
  let response;
  try {
    response = await fetch(`api/${path}`, options);
  } catch {
    throw new Error("The playground cannot be reached. If it has stopped, start it again and open the new address.");
  }
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

export const getSetting = () => call("setting");
export const getTrace = (act) => call(`trace/${act}`);
export const getMessages = (as, after, signal) => call(`messages?${new URLSearchParams({ as, after })}`, { signal });
export const act = (action) =>
  call("act", { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(action) });
export const fileAddress = (message, as) => `api/file/${message}?${new URLSearchParams({ as })}`;
