// An OpenID Connect provider on loopback. Any password signs in, and a login's groups follow its `+`: `first+ops+web`.
//
//     node tests/peers/oidc.js PORT REDIRECT_URI

import Provider from "oidc-provider";

const [port, redirect] = process.argv.slice(2);
if (!port || !redirect) throw new Error("usage: oidc.js PORT REDIRECT_URI");

/** @type {Map<string, string[]>} */
const groupsOf = new Map();

const provider = new Provider(`http://localhost:${port}`, {
  clients: [{ client_id: "headroom", client_secret: "a secret for tests", redirect_uris: [redirect] }],
  claims: { email: ["email"], groups: ["groups"] },
  pkce: { required: () => true },
  features: { devInteractions: { enabled: false } },
  interactions: { url: (_, { uid }) => `/login/${uid}` },
  findAccount: (_, sub) => ({
    accountId: sub,
    claims: () => ({ sub, email: `${sub}@example.com`, groups: groupsOf.get(sub) }),
  }),
});

// The provider's own login page loads a font from the internet.
provider.use(async (context, next) => {
  if (context.path === "/favicon.ico") context.status = 204;
  else if (!context.path.startsWith("/login/")) await next();
  else if (typeof context.query.login === "string") context.redirect(await signIn(context, context.query.login));
  else context.body = '<!doctype html><title>Provider</title><form><input name="login"><button>Go</button></form>';
});

/**
 * @param {{ req: import("node:http").IncomingMessage, res: import("node:http").ServerResponse }} exchange
 * @param {string} login
 * @returns {Promise<string>} where the browser goes next
 */
async function signIn({ req, res }, login) {
  const [accountId = "", ...groups] = login.split("+");
  groupsOf.set(accountId, groups);
  const grant = new provider.Grant({ accountId, clientId: "headroom" });
  grant.addOIDCScope(String((await provider.interactionDetails(req, res)).params.scope));
  return provider.interactionResult(req, res, { login: { accountId }, consent: { grantId: await grant.save() } });
}

provider.listen(Number(port), "127.0.0.1", () => {
  console.log("listening");
});
