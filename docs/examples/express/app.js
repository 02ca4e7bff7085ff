// A club's list of members, with Follows beside it. Start both with ./run.
const { randomUUID } = require("node:crypto");
const cookieParser = require("cookie-parser");
const express = require("express");
const social = require("./social");

// These stand for your database. The members are made up, and everyone's password is "notes".
const users = [
  { id: "m-17", name: "Ivy", about: "Watches herons at the weir.", news: [] },
  { id: "m-42", name: "Otto", about: "Knows where the chanterelles are.", news: [] },
  { id: "m-99", name: "Zoë", about: "Keeps an allotment.", news: [] },
];
const userWith = (id) => users.find((user) => user.id === id);
let lastEventPosition = 0;

const app = express();
app.set("views", `${__dirname}/views`).set("view engine", "ejs");

// Express 4 does not catch what an async function throws.
const caught = (view) => (request, response, next) => view(request, response, next).catch(next);

// These two come before the body parser, since both need the body as it was sent.
app.all(/^\/social(\/|$)/, social.pages);

app.post("/social-events", express.text({ type: "*/*", limit: "1mb" }), (request, response) => {
  if (!social.isSigned(request)) return response.sendStatus(400);
  const { type, data } = JSON.parse(request.body);
  if (type === "reset") lastEventPosition = data.position;
  // A delivery can come twice.
  for (const event of (data.items ?? []).filter((one) => one.position > lastEventPosition)) {
    const [notified, follower] = [event.notified_external_id, event.follower_external_id].map(userWith);
    if (notified && follower && notified !== follower) notified.news.unshift(`${follower.name} followed you.`);
    lastEventPosition = event.position;
  }
  response.sendStatus(204);
});

app.use(express.static(`${__dirname}/public`), express.urlencoded({ extended: false }), cookieParser(randomUUID()));
app.use((request, response, next) => {
  request.user = userWith(request.signedCookies.member);
  Object.assign(response.locals, { me: request.user, loginUrl: `/login?next=${encodeURIComponent(request.url)}` });
  next();
});

// The hand-off. Follows sends the browser here to sign in, and again each hour, unseen, to renew.
app.get("/social-sign-in", caught(async (request, response) => {
  if (!request.user) return response.redirect(response.locals.loginUrl);
  await social.put(request.user);
  response.redirect((await social.signInLink(request.user, request.query.state)).url);
}));

app.get("/login", (request, response) => response.render("login", { failed: false }));

app.post("/login", (request, response) => {
  const user = users.find(({ name }) => name === request.body.name);
  if (!user || request.body.password !== "notes") return response.status(422).render("login", { failed: true });
  response.cookie("member", user.id, { signed: true, httpOnly: true, sameSite: "lax" });
  // Every login ends with the hand-off, so that the buttons know the user from the first page.
  // Follows then goes on to `next` only if that is a path on this site.
  const next = String(request.query.next ?? "/");
  response.redirect(next.startsWith("/social-sign-in?") ? next : `/social/sign-in?next=${encodeURIComponent(next)}`);
});

app.post("/logout", caught(async (request, response) => {
  // If Follows is away just now, its session still ends within the hour.
  if (request.user) await social.signOut(request.user).catch(console.error);
  response.clearCookie("member").redirect("/");
}));

app.get("/", (request, response) => response.render("members", { users }));

app.get("/members/:id", caught(async (request, response, next) => {
  const member = userWith(request.params.id);
  if (!member) return next();
  // A call for no reader would also show a private list, so a visitor must log in.
  if (!request.user) return response.redirect(response.locals.loginUrl);
  const page = await social.followers(member, request.user, request.query.cursor).catch((error) => {
    if (error.code !== "lists-hidden") throw error;
  });
  response.render("member", { member, page, followers: page?.external_ids.map(userWith).filter(Boolean) });
}));

Promise.all(users.map(social.put)).then(() => {
  const port = process.env.PORT;
  app.listen(port, "127.0.0.1", () => console.log(`Open http://127.0.0.1:${port}`));
});
