//! Signs staff in through an OpenID Connect provider, by the code flow with PKCE.

mod roles;

use std::net::IpAddr;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use axum::Router;
use axum::extract::{Query, State};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::get;
use headroom_store::access::{Identity, Session, ValidationError};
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
use roles::{Groups, Roles};

const CALLBACK: &str = "/sign-in/oidc/callback";
const GROUPS_SCOPE: &str = "groups";
const TIMEOUT: Duration = Duration::from_secs(10);

type Client =
    CoreClient<EndpointSet, EndpointNotSet, EndpointNotSet, EndpointNotSet, EndpointMaybeSet, EndpointMaybeSet>;
type IdTokenClaims = openidconnect::IdTokenClaims<Claims, CoreGenderClaim>;
type IdToken =
    openidconnect::IdToken<Claims, CoreGenderClaim, CoreJweContentEncryptionAlgorithm, CoreJwsSigningAlgorithm>;

pub struct Provider {
    issuer: IssuerUrl,
    client_id: ClientId,
    client_secret: Option<ClientSecret>,
    redirect: RedirectUrl,
    scopes: Vec<Scope>,
    roles: Roles,
    http: reqwest::Client,
}

/// What the browser holds while it is away. It ties the provider's answer to the browser that asked.
#[derive(Serialize, Deserialize)]
struct Pending {
    state: String,
    nonce: Nonce,
    verifier: PkceCodeVerifier,
    next: Option<String>,
    groups_scope: GroupsScope,
}

/// What became of the `groups` scope, which some providers need before they send groups, and others refuse.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
enum GroupsScope {
    /// The operator's scopes were asked for, and no other.
    NotAdded,
    /// It was added, because the provider offers it.
    Added,
    /// It was added and refused, and this is the second try. Keycloak offers every scope of a realm, but allows a
    /// client only those that are assigned to it.
    Refused,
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
            roles: Roles::from_env()?,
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

    /// The provider's address to send the browser to, and what the browser must hold meanwhile.
    async fn begin(&self, next: Option<String>, was_groups_scope_refused: bool) -> Result<(String, Pending)> {
        let (client, metadata) = self.client().await?;
        let groups = Scope::new(GROUPS_SCOPE.into());
        let is_offered = metadata.scopes_supported().is_some_and(|offered| offered.contains(&groups));
        let groups_scope = if was_groups_scope_refused {
            GroupsScope::Refused
        } else if is_offered && !self.scopes.contains(&groups) {
            GroupsScope::Added
        } else {
            GroupsScope::NotAdded
        };

        let (challenge, verifier) = PkceCodeChallenge::new_random_sha256();
        let (url, state, nonce) = client
            .authorize_url(CoreAuthenticationFlow::AuthorizationCode, CsrfToken::new_random, Nonce::new_random)
            .add_scopes(self.scopes.iter().cloned())
            .add_scopes((groups_scope == GroupsScope::Added).then_some(groups))
            .set_pkce_challenge(challenge)
            .url();
        Ok((url.into(), Pending { state: state.into_secret(), nonce, verifier, next, groups_scope }))
    }

    async fn identify(&self, pending: Pending, answer: Answer) -> Result<Identity> {
        ensure!(answer.state == Some(pending.state), "the answer is not to this browser's request");
        let code = answer.code.with_context(|| format!("the provider said {:?}", answer.error.unwrap_or_default()))?;
        let (client, _) = self.client().await?;
        let tokens = client.exchange_code(code)?.set_pkce_verifier(pending.verifier).request_async(&self.http).await?;
        let id_token: IdToken = tokens.id_token().context("the provider sent no ID token")?.to_string().parse()?;
        let claims = self.verify(&client, &id_token, &pending.nonce)?;

        let mut email = claims.email().cloned();
        let mut is_email_verified = claims.email_verified();
        let mut groups = self.roles.groups_in(&claims.additional_claims().all);
        // A provider may keep an ID token small, and tell the rest only when asked.
        if (email.is_none() || matches!(groups, Groups::Absent))
            && let Ok(request) = client.user_info(tokens.access_token().clone(), Some(claims.subject().clone()))
        {
            let more: UserInfoClaims<Claims, CoreGenderClaim> = request.request_async(&self.http).await?;
            if is_email_verified.is_none() && more.email().is_some() {
                email = more.email().cloned();
                is_email_verified = more.email_verified();
            }
            if matches!(groups, Groups::Absent) {
                groups = self.roles.groups_in(&more.additional_claims().all);
            }
        }
        if pending.groups_scope == GroupsScope::Refused && matches!(groups, Groups::Absent) {
            groups = Groups::Unknown;
        }

        // Some providers let people type any address into their profile.
        let verified_email = email.as_deref().filter(|_| is_email_verified == Some(true));
        let own_role = verified_email.and_then(|email| self.roles.of_email(email));
        let name = email.as_deref().or(claims.preferred_username().map(|name| &**name)).unwrap_or(claims.subject());
        Ok(Identity {
            issuer: self.issuer.to_string(),
            subject: claims.subject().to_string(),
            email: name.clone(),
            role: own_role.map_or_else(|| self.roles.of_groups(&groups), Ok),
        })
    }

    /// A token may have other audiences, as Zitadel's do, if it says that it was issued to this client.
    fn verify<'a>(&self, client: &Client, id_token: &'a IdToken, nonce: &Nonce) -> Result<&'a IdTokenClaims> {
        let verifier = client.id_token_verifier().set_other_audience_verifier_fn(|_| true);
        let claims = id_token.claims(&verifier, nonce)?;
        let has_other_audiences = claims.audiences().iter().any(|audience| **audience != *self.client_id);
        ensure!(
            !has_other_audiences || claims.authorized_party() == Some(&self.client_id),
            "the ID token has several audiences, and its `azp` is not this client"
        );
        Ok(claims)
    }
}

impl Pending {
    /// Whether the answer may be a refusal of the scope that Headroom added by itself.
    fn is_groups_scope_refused_by(&self, answer: &Answer) -> bool {
        self.groups_scope == GroupsScope::Added
            && answer.state.as_ref() == Some(&self.state)
            && answer.error.as_deref() == Some("invalid_scope")
    }
}

fn provider(server: &Server) -> Result<&Provider, Problem> {
    server.settings.provider.as_ref().ok_or_else(|| Problem::new(StatusCode::NOT_FOUND, "no provider is set up"))
}

fn failure(cause: anyhow::Error) -> ValidationError {
    tracing::warn!(cause = format!("{cause:#}"), "single sign-on failed");
    ValidationError::ProviderFailed
}

async fn leave(
    State(server): State<Server>,
    Query(Parameters { next, .. }): Query<Parameters>,
) -> Result<Response, Problem> {
    redirect_to_provider(&server, provider(&server)?.begin(next, false).await)
}

fn redirect_to_provider(server: &Server, begun: Result<(String, Pending)>) -> Result<Response, Problem> {
    Ok(match begun {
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
) -> Result<Response, Problem> {
    let pending = server.cookies().get(&headers, Purpose::Provider);
    let pending: Option<Pending> = pending.and_then(|pending| serde_urlencoded::from_str(&pending).ok());
    let next = pending.as_ref().and_then(|pending| pending.next.clone());
    if pending.as_ref().is_some_and(|pending| pending.is_groups_scope_refused_by(&answer)) {
        return redirect_to_provider(&server, provider(&server)?.begin(next, true).await);
    }
    let parameters = Parameters::then(next);
    let session = open_session(&server, provider(&server)?, pending, answer, ip).await;
    let landing = sign_in::land(&server, &headers, session, &parameters, |why| sign_in::path(None, Some(why)))?;
    Ok((cookies::setting(cookies::removal(server.cookies().make(Purpose::Provider, ""))), landing).into_response())
}

async fn open_session(
    server: &Server,
    provider: &Provider,
    pending: Option<Pending>,
    answer: Answer,
    ip: IpAddr,
) -> headroom_store::error::Result<Session> {
    let pending = pending.context("this browser began no sign-in at HEADROOM_PUBLIC_URL").map_err(failure)?;
    server.store.sign_in_through_provider(&provider.identify(pending, answer).await.map_err(failure)?, ip).await
}
