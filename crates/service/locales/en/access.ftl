# Signing in, accounts, tokens, links and the audit log.

admin = Admin
account = Account
save = Save
saved = Saved.
remove = Remove
never = Never
every-api = Every API
column-account = Account
column-action = Action
column-actions = Actions
column-actor = Who
column-api = API
column-created = Created
column-email = E-mail
column-expires = Expires
column-grants = Role
column-last-sign-in = Last sign-in
column-last-use = Last use
column-name = Name
column-origin = Origin
column-role = Role

roles = Roles
role-of = Role of { $email }
role-ingest = Ingest
role-metrics = Metrics
role-portal = Portal backend
role-tenant = Tenant
role-support = Support
role-ops = Ops
role-admin = Admin
role-support-may = Reads everything. Names tenants, issues their links and views the portal as they do.
role-ops-may = Reads everything. Reviews launches and runs what-ifs.
role-admin-may = Does all that, and manages accounts, tokens, embedding and alerts.

## Signing in

password = Password
sign-in-provider = Sign in with single sign-on
sign-in-first = No account exists yet. Open the link that the server printed when it started, or have a new one made:
sign-in-forgotten = Forgotten your password? An admin can reset it.
sign-in-with-token = Sign in with a token

link-continue = Continue
link-staff-answer = This link signs you in with the role { $role }. It works once, so continue in the browser that you want to use.
link-invitation = Choose your password
link-invitation-answer = This link signs you in, so that you can choose a password. It works once, so continue when you are ready to.
link-portal = See your API usage
link-portal-answer = This link works once, so continue in the browser that you want to use.

first-account = No account exists yet, and the link that let you in will expire.
account-title = Your account
account-own = You are { $email }, with the role { $role }. A new password signs out your other browsers.
account-choose = You are { $email }, with the role { $role }. Choose a password now: your link works only once.
account-of-provider = You are { $email }, with the role { $role }. Your groups at { $issuer } decide that role.
account-none = You came in with a link or token for the role { $role }, and have no account. An admin can add one.
account-create = You came in with an admin's link or token. Create an account to sign in with from now on.
account-create-submit = Create your account
password-current = Current password
password-new = New password, of { $least } characters or more
password-set = Set password

objection-wrong_credentials = That e-mail address or password is wrong.
objection-wrong_password = That is not your current password.
objection-throttled = There have been too many attempts. Try again in 15 minutes.
objection-spent = That link or token is used, expired or not valid.
objection-provider_failed = Single sign-on did not complete. Try again; the server's log has the cause.
objection-no_role = You are in no group that has a role here. Ask whoever manages your single sign-on.
objection-password_length = A password must have from 12 to 256 characters.
objection-password_is_email = A password cannot be the e-mail address.
objection-not_an_email = That is not an e-mail address.
objection-email_taken = An account has that e-mail address already.
objection-not_staff = An account's role is support, ops or admin.
objection-last_admin = That is the only admin who can sign in. Make another one first, and have them choose a password.
objection-managed_by_provider = That account belongs to the single sign-on provider. Change it there.
objection-not_a_name = A name must have from 1 to 256 bytes, on one line.
objection-not_an_origin = An origin is like https://app.example.com, with no path or wildcard.
objection-tenant_needed = The tenant role needs one API and a tenant.
objection-tenant_unwanted = Only the tenant role takes a tenant.
objection-source_unwanted = Only the ingest role takes a source.
objection-cannot_sign_in = That role reads nothing, so it cannot sign in.
objection-link_lifetime = A link lasts at most 90 days. A backend's link works once, and lasts at most 10 minutes.
file-unreadable = Nothing was loaded: { $why }

## Admin

admin-accounts = Accounts
admin-accounts-answer = These people can sign in. A change of role holds at once. Demoting an admin revokes the staff tokens of other roles that they made.
no-accounts = No account exists yet.
account-invited = Invited; no password yet
account-add = Add account
account-add-note = You get a link to pass on, with which they choose a password.
account-reset = Reset
account-reset-question = This forgets the password, signs them out and gives you a new link for them.
account-remove-question = This signs them out, and ends the links that they gave to tenants.
account-remove-provider-question = This signs them out, and ends the links that they gave to tenants. They can sign in again while they are in a mapped group.
account-remove-revokes = It also revokes these, which they made: { $list }.
made-revoked = They had made these, which are now revoked: { $list }.
made-kept = They made these tokens, which still work. Replace any that they should not have: { $list }.
credential-invitation = Invitation

admin-tokens = Tokens and links
admin-tokens-answer = Programs call with tokens, and people get in with links. Revoking one holds at once.
tokens = Tokens
token-new = New token
token-new-note = Ingest sends events and reads nothing. Portal backend asks for tenants' links. Tenant reads one tenant's own data.
token-tenant = Tenant, for that role
token-source = Source, for ingest
token-create = Create token
no-tokens = No token exists yet.
links = Links
links-note = The newest 500. A used link is listed while its session may be open.
no-links = No link is open.
credential-token = Token
credential-link = Single-use link
credential-reusable_link = Link
credential-spent = Used link
revoke = Revoke
revoke-question = It stops working at once, with every session and link that came of it.
reveal-token = Here is the token
reveal-link = Here is the link
reveal-invitation = Pass this link on. It works once, within three days
reveal-once = Copy it now. It cannot be shown again.
copy-secret = Copy

admin-names = Tenant names
admin-names-answer = A display name heads the tenant's portal, and staff can search by it.
names-load = Load names
names-load-note = Tenants that are not in the file keep their names.
names-file = CSV file
names-layout = The file
names-layout-note = A heading row, and then each tenant as the log spells it, with its name. An empty name removes one.
names-loaded = Names loaded: { $names }.
names-unseen = Tenants among them with no usage on record: { $unseen }. If they should have some, check that the file spells them as the log does.

admin-embedding = Embedding
admin-embedding-answer = Your backend can send a signed-in customer to the portal, or show it in a frame on a site listed here.
origins = Sites that may embed the portal
origin-allow = Allow
origin-remove-question = That site can no longer show the portal in a frame.
no-origins = No site may embed the portal.
embed-token = Give your backend a token that can ask for links, and read nothing itself.
embed-ask = For each visit, have it ask for that customer's link. The link works once, within a minute.
embed-use = Redirect to the “url” in the answer, or put it in a frame.

admin-audit = Audit log
admin-audit-answer = Who signed in, who was let in, and what was changed, newest first.
no-entries = No entry matches.
action-signed_in = Signed in
action-sign_in_refused = Sign-in refused
action-signed_out = Signed out
action-viewed_as = Viewed as tenant
action-link_created = Link created
action-token_created = Token created
action-revoked = Token or link revoked
action-policy_applied = Policy applied
action-account_added = Account added
action-role_changed = Role changed
action-password_set = Password set
action-account_reset = Account reset
action-account_removed = Account removed
action-origin_allowed = Embedding allowed
action-origin_removed = Embedding withdrawn
action-retention_set = Retention set
action-erased = Data erased
action-tenants_named = Tenants named

## A tenant's portal, for support

tenant-with-id = Tenant · { $id }
access-title = Portal access
access-answer = In its portal this tenant sees its own usage and refusals, and nothing of anyone else's.
view-as = View as this tenant
view-as-note = Opens the portal with the tenant's own rights for an hour. The visit is audited.
link-new = New link
link-new-note = Anyone who has it can open this tenant's portal until it expires or is revoked.
link-label = What it is for, such as a ticket number
link-lifetime = Expires after
link-create = Create link
display-name = Display name
display-name-of = Name for { $tenant }
