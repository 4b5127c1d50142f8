//! Signs staff in through an OpenID Connect provider, by the code flow with PKCE.

use std::net::IpAddr;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use axum::Router;
use axum::extract::{Query, State};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::get;
use headroom_store::{Identity, Objection, Role, Session};
use openidconnect::core::{
    CoreAuthenticationFlow, CoreClient, CoreGenderClaim, CoreJweContentEncryptionAlgorithm, CoreJwsSigningAlgorithm,
    CoreProviderMetadata,
};
use openidconnect::{
    AuthorizationCode, ClientId, ClientSecret, CsrfToken, EndpointMaybeSet, EndpointNotSet, EndpointSet, IssuerUrl,
    Nonce, OAuth2TokenResponse, PkceCodeChallenge, PkceCodeVerifier, RedirectUrl, Scope, TokenResponse, UserInfoClaims,
};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::client_ip::ClientIp;
use super::cookies::{self, Purpose};
use super::sign_in::{self, Parameters};
use super::{Problem, PublicUrl, Server};
use crate::cli::setting;

const CALLBACK: &str = "/sign-in/oidc/callback";
const TIMEOUT: Duration = Duration::from_secs(10);

type Client =
    CoreClient<EndpointSet, EndpointNotSet, EndpointNotSet, EndpointNotSet, EndpointMaybeSet, EndpointMaybeSet>;
type IdToken =
    openidconnect::IdToken<Claims, CoreGenderClaim, CoreJweContentEncryptionAlgorithm, CoreJwsSigningAlgorithm>;

pub struct Provider {
    issuer: IssuerUrl,
    client_id: ClientId,
    client_secret: Option<ClientSecret>,
    redirect: RedirectUrl,
    scopes: Vec<Scope>,
    groups_claim: String,
    roles: Vec<(String, Role)>,
    http: reqwest::Client,
}

/// What the browser holds while it is away. It ties the provider's answer to the browser that asked.
#[derive(Serialize, Deserialize)]
struct Pending {
    state: String,
    nonce: Nonce,
    verifier: PkceCodeVerifier,
    next: Option<String>,
}

#[derive(Deserialize)]
struct Answer {
    state: Option<String>,
    code: Option<AuthorizationCode>,
    error: Option<String>,
}

/// The claims that no standard names.
#[derive(Debug, Serialize, Deserialize)]
struct Claims {
    #[serde(flatten)]
    all: Map<String, Value>,
}

impl openidconnect::AdditionalClaims for Claims {}

pub fn routes() -> Router<Server> {
    Router::new().route("/sign-in/oidc", get(leave)).route(CALLBACK, get(come_back))
}

impl Provider {
    pub fn from_env(url: &PublicUrl) -> Result<Option<Self>> {
        let Some(issuer) = setting("HEADROOM_OIDC_ISSUER") else { return Ok(None) };
        let needed = |name| setting(name).with_context(|| format!("HEADROOM_OIDC_ISSUER is set, so {name} must be"));
        let issuer = IssuerUrl::new(issuer).context("HEADROOM_OIDC_ISSUER is not a URL")?;
        let is_local = matches!(issuer.url().host_str(), Some("localhost" | "127.0.0.1" | "[::1]"));
        ensure!(issuer.url().scheme() == "https" || is_local, "HEADROOM_OIDC_ISSUER must use https");
        let mapping = needed("HEADROOM_OIDC_ROLES")?;
        let roles = mapping.split(';').filter(|pair| !pair.trim().is_empty()).map(|pair| {
            let (role, group) = pair.split_once('=')?;
            Some((group.trim().to_owned(), role.trim().parse().ok().filter(|role: &Role| role.is_staff())?))
        });
        let scopes = setting("HEADROOM_OIDC_SCOPES").unwrap_or_else(|| "email profile".into());
        Ok(Some(Self {
            issuer,
            client_id: ClientId::new(needed("HEADROOM_OIDC_CLIENT_ID")?),
            client_secret: setting("HEADROOM_OIDC_CLIENT_SECRET").map(ClientSecret::new),
            redirect: RedirectUrl::new(format!("{url}{CALLBACK}"))?,
            scopes: scopes
                .split_whitespace()
                .filter(|scope| *scope != "openid")
                .map(|scope| Scope::new(scope.into()))
                .collect(),
            groups_claim: setting("HEADROOM_OIDC_GROUPS_CLAIM").unwrap_or_else(|| "groups".into()),
            roles: roles
                .collect::<Option<_>>()
                .context("HEADROOM_OIDC_ROLES must be like `admin=platform;support=helpdesk`")?,
            http: reqwest::Client::builder().redirect(reqwest::redirect::Policy::none()).timeout(TIMEOUT).build()?,
        }))
    }

    /// Asked for each time, so that new signing keys are seen and an outage does not stop Headroom from starting.
    async fn client(&self) -> Result<(Client, CoreProviderMetadata)> {
        let metadata = CoreProviderMetadata::discover_async(self.issuer.clone(), &self.http).await?;
        let client =
            CoreClient::from_provider_metadata(metadata.clone(), self.client_id.clone(), self.client_secret.clone());
        Ok((client.set_redirect_uri(self.redirect.clone()), metadata))
    }

    async fn begin(&self, next: Option<String>) -> Result<(String, Pending)> {
        let ((client, metadata), (challenge, verifier)) =
            (self.client().await?, PkceCodeChallenge::new_random_sha256());
        // Some providers send groups only for this scope, and others refuse a scope that they do not know.
        let groups = metadata.scopes_supported().into_iter().flatten().find(|scope| scope.as_str() == "groups");
        let (url, state, nonce) = client
            .authorize_url(CoreAuthenticationFlow::AuthorizationCode, CsrfToken::new_random, Nonce::new_random)
            .add_scopes(self.scopes.iter().chain(groups.filter(|groups| !self.scopes.contains(groups))).cloned())
            .set_pkce_challenge(challenge)
            .url();
        Ok((url.into(), Pending { state: state.into_secret(), nonce, verifier, next }))
    }

    async fn identify(&self, pending: Pending, answer: Answer) -> Result<Identity> {
        ensure!(answer.state == Some(pending.state), "the answer is not to this browser's request");
        let code = answer.code.with_context(|| format!("the provider said {:?}", answer.error.unwrap_or_default()))?;
        let (client, _) = self.client().await?;
        let tokens = client.exchange_code(code)?.set_pkce_verifier(pending.verifier).request_async(&self.http).await?;
        let id_token: IdToken = tokens.id_token().context("the provider sent no ID token")?.to_string().parse()?;
        let claims = id_token.claims(&client.id_token_verifier(), &pending.nonce)?;
        let (mut email, mut groups) = (claims.email().cloned(), self.groups(claims.additional_claims()));
        // A provider may keep an ID token small, and tell the rest only when asked.
        if (email.is_none() || groups.is_none())
            && let Ok(request) = client.user_info(tokens.access_token().clone(), Some(claims.subject().clone()))
        {
            let more: UserInfoClaims<Claims, CoreGenderClaim> = request.request_async(&self.http).await?;
            (email, groups) =
                (email.or(more.email().cloned()), groups.or_else(|| self.groups(more.additional_claims())));
        }
        let groups = groups.unwrap_or_default();
        let name = email.as_deref().or(claims.preferred_username().map(|name| &**name)).unwrap_or(claims.subject());
        Ok(Identity {
            issuer: self.issuer.to_string(),
            subject: claims.subject().to_string(),
            email: name.clone(),
            role: self.roles.iter().filter(|(group, _)| groups.contains(group)).map(|(_, role)| *role).max(),
        })
    }

    /// The claim is a name as it stands, or else a path such as `realm_access.roles`.
    fn groups(&self, Claims { all }: &Claims) -> Option<Vec<String>> {
        let mut path = self.groups_claim.split('.');
        let nested = all.get(path.next()?).and_then(|top| path.try_fold(top, |value, part| value.get(part)));
        match all.get(&self.groups_claim).or(nested)? {
            Value::String(only) => Some(vec![only.clone()]),
            many => serde_json::from_value(many.clone()).ok(),
        }
    }
}

fn provider(server: &Server) -> Result<&Provider, Problem> {
    server.settings.provider.as_ref().ok_or_else(|| Problem::new(StatusCode::NOT_FOUND, "no provider is set up"))
}

fn failure(cause: anyhow::Error) -> Objection {
    tracing::warn!(cause = format!("{cause:#}"), "single sign-on failed");
    Objection::ProviderFailed
}

async fn leave(
    State(server): State<Server>,
    Query(Parameters { next, .. }): Query<Parameters>,
) -> Result<Response, Problem> {
    Ok(match provider(&server)?.begin(next).await {
        Ok((url, pending)) => {
            let pending = serde_urlencoded::to_string(pending).map_err(Problem::internal)?;
            (cookies::setting(server.cookies().make(Purpose::Provider, &pending)), Redirect::to(&url)).into_response()
        }
        Err(cause) => Redirect::to(&sign_in::path(None, Some(failure(cause)))).into_response(),
    })
}

async fn come_back(
    State(server): State<Server>,
    ClientIp(ip): ClientIp,
    Query(answer): Query<Answer>,
    headers: HeaderMap,
) -> Result<impl IntoResponse, Problem> {
    let pending = server.cookies().get(&headers, Purpose::Provider);
    let pending: Option<Pending> = pending.and_then(|pending| serde_urlencoded::from_str(&pending).ok());
    let parameters = Parameters::then(pending.as_ref().and_then(|pending| pending.next.clone()));
    let session = open_session(&server, provider(&server)?, pending, answer, ip).await;
    let landing = sign_in::land(&server, &headers, session, &parameters, |why| sign_in::path(None, Some(why)))?;
    Ok((cookies::setting(cookies::removal(server.cookies().make(Purpose::Provider, ""))), landing))
}

async fn open_session(
    server: &Server,
    provider: &Provider,
    pending: Option<Pending>,
    answer: Answer,
    ip: IpAddr,
) -> headroom_store::Result<Session> {
    let pending = pending.context("this browser began no sign-in at HEADROOM_PUBLIC_URL").map_err(failure)?;
    server.store.sign_in_through_provider(&provider.identify(pending, answer).await.map_err(failure)?, ip).await
}
