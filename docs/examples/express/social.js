// All that this app knows of Follows: its API, its pages and its webhook.
const { createHmac, timingSafeEqual } = require("node:crypto");
const httpProxy = require("http-proxy");

const { SOCIAL_SERVER, SOCIAL_KEY, SOCIAL_WEBHOOK_SECRET } = process.env;
const ext = (user) => `ext:${encodeURIComponent(user.id)}`;

// With `as`, the call sees only what that user may. Without it, the key sees everything.
async function call(method, path, { body, as } = {}) {
  const headers = { Authorization: `Bearer ${SOCIAL_KEY}`, "Content-Type": "application/json" };
  if (as) headers["Follows-Act-As"] = ext(as);
  const options = { method, headers, body: JSON.stringify(body), signal: AbortSignal.timeout(10000) };
  const reply = await fetch(`${SOCIAL_SERVER}/social${path}`, options);
  const answer = reply.status === 204 ? null : await reply.json();
  if (!reply.ok) throw Object.assign(new Error(answer.detail), { status: reply.status, code: answer.code });
  return answer;
}

exports.put = (user) => call("PUT", `/users/${ext(user)}`, { body: { name: user.name } });

exports.signInLink = (user, state) => call("POST", `/users/${ext(user)}/sign-in-link`, { body: { state } });

exports.signOut = (user) => call("DELETE", `/users/${ext(user)}/sessions`);

exports.followers = (user, reader, cursor) => {
  const query = new URLSearchParams({ limit: 20, ...(cursor && { cursor }) });
  return call("GET", `/users/${ext(user)}/followers/ids?${query}`, { as: reader });
};

// This puts the pages on the app's own origin. In production, your nginx can do it instead.
const proxy = httpProxy.createProxyServer({ target: SOCIAL_SERVER, xfwd: true });
exports.pages = (request, response, next) => proxy.web(request, response, next);

// The check of Standard Webhooks, which the package `standardwebhooks` also makes.
exports.isSigned = ({ headers, body }) => {
  const { "webhook-id": id, "webhook-timestamp": sentAt, "webhook-signature": given = "" } = headers;
  const key = Buffer.from(SOCIAL_WEBHOOK_SECRET.replace("whsec_", ""), "base64");
  const digest = createHmac("sha256", key).update(`${id}.${sentAt}.${body}`).digest("base64");
  const wanted = Buffer.from(`v1,${digest}`);
  const isRight = (one) => one.length === wanted.length && timingSafeEqual(one, wanted);
  const isFresh = Math.abs(Date.now() / 1000 - sentAt) < 5 * 60;
  return isFresh && given.split(" ").map((one) => Buffer.from(one)).some(isRight);
};
