// An OpenID Connect provider that signs whatever claims a test asks for, so that it can stand for any maker's.
// It signs in at once, with the JSON in the parameter `claims`. Like a Keycloak realm whose `groups` scope is not
// assigned to the client, it offers that scope, and refuses it when the parameter `refuse_groups` is given.
//
//     node tests/peers/oidc-claims.js PORT

import { generateKeyPairSync, sign } from "node:crypto";

import express from "express";

const port = Number(process.argv[2]);
const issuer = `http://127.0.0.1:${port}`;
const { privateKey, publicKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });

/** The latest sign-in. A test makes one at a time. */
let signedIn = { idToken: "", sub: "" };

/** @param {object} claims */
function signToken(claims) {
  const parts = [{ alg: "RS256" }, claims].map((part) => Buffer.from(JSON.stringify(part)).toString("base64url"));
  const signature = sign("sha256", Buffer.from(parts.join(".")), privateKey);
  return [...parts, signature.toString("base64url")].join(".");
}

const app = express();

app.get("/.well-known/openid-configuration", (_, response) => {
  response.json({
    issuer,
    authorization_endpoint: `${issuer}/authorize`,
    token_endpoint: `${issuer}/token`,
    userinfo_endpoint: `${issuer}/userinfo`,
    jwks_uri: `${issuer}/keys`,
    scopes_supported: ["openid", "email", "profile", "groups"],
    response_types_supported: ["code"],
    subject_types_supported: ["public"],
    id_token_signing_alg_values_supported: ["RS256"],
  });
});

app.get("/keys", (_, response) => {
  response.json({ keys: [publicKey.export({ format: "jwk" })] });
});

app.get("/authorize", (request, response) => {
  const query = new URL(request.url, issuer).searchParams;
  const callback = new URL(query.get("redirect_uri") ?? "");
  callback.searchParams.set("state", query.get("state") ?? "");

  if (query.has("refuse_groups") && query.get("scope")?.split(" ").includes("groups")) {
    callback.searchParams.set("error", "invalid_scope");
  } else {
    /** @type {unknown} */
    const parsed = JSON.parse(query.get("claims") ?? "");
    const claims = /** @type {{ sub: string }} */ (parsed);
    const now = Math.floor(Date.now() / 1_000);
    const standard = { iss: issuer, aud: query.get("client_id"), nonce: query.get("nonce"), iat: now, exp: now + 600 };
    signedIn = { idToken: signToken({ ...standard, ...claims }), sub: claims.sub };
    callback.searchParams.set("code", "code");
  }
  response.redirect(callback.href);
});

app.post("/token", (_, response) => {
  response.json({ token_type: "Bearer", access_token: "access", id_token: signedIn.idToken });
});

app.get("/userinfo", (_, response) => {
  response.json({ sub: signedIn.sub });
});

app.listen(port, "127.0.0.1", () => {
  console.log("listening");
});
