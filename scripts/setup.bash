# Sourced by the other scripts. Each `need_` function installs one thing, and only if it is missing.

WASM=wasm32-unknown-unknown
OLDEST_RUST=1.100
OLDEST_NODE=26

has() { command -v "$1" >/dev/null; }

as_root() { if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi; }

# Takes the packages' names for apt, dnf and Homebrew.
install_packages() {
    local apt=$1 dnf=$2 brew=$3
    echo "Installing $apt…" >&2
    # shellcheck disable=SC2086 # Each argument is a list of words.
    if has apt-get; then
        as_root apt-get update -qq
        as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq $apt
    elif has dnf; then
        as_root dnf install -y $dnf
    elif has brew; then
        brew install $brew
    else
        echo "Install $apt, then run this again." >&2
        return 1
    fi >&2
}

# Whether the program $1 is installed, in version $2 or later.
has_version() {
    local installed
    installed=$("$1" --version 2>/dev/null | grep -oE '[0-9]+(\.[0-9]+)+' | head -n 1) || return 1
    printf '%s\n' "$2" "$installed" | sort --version-sort --check=quiet
}

# Takes a program's name, its command, its oldest version that will do, and how to get a newer one.
require_version() {
    if has_version "$2" "$3"; then return; fi
    echo "Headroom needs $1 $3 or later, and found $("$2" --version 2>/dev/null || echo none). $4" >&2
    return 1
}

has_wasm() { [ -d "$(rustc --print target-libdir --target $WASM)" ]; }

need_rust() {
    has cc || install_packages build-essential gcc gcc
    PATH=$PATH:$HOME/.cargo/bin
    if ! has cargo; then
        has curl || install_packages curl curl curl
        curl --proto '=https' --silent --show-error --fail https://sh.rustup.rs | sh -s -- -y --no-modify-path >&2
    fi
    require_version Rust rustc $OLDEST_RUST "Run \`rustup update stable\`, or see https://rustup.rs."
    if ! has_wasm && has rustup; then rustup target add $WASM >&2 || true; fi
    has_wasm || echo "The $WASM target could not be installed, so pages will not refresh by themselves." >&2
}

need_postgres() {
    local pg_ctl
    for pg_ctl in $(command -v pg_ctl) /usr/lib/postgresql/*/bin/pg_ctl /usr/pgsql-*/bin/pg_ctl \
        /opt/homebrew/opt/postgresql*/bin/pg_ctl /usr/local/opt/postgresql*/bin/pg_ctl; do
        if [ -x "$pg_ctl" ] && [ "$("$pg_ctl" --version | grep -oE '[0-9]+' | head -n 1)" -ge 15 ]; then
            POSTGRES_BIN=$(dirname "$(realpath "$pg_ctl")")
            export POSTGRES_BIN
            return
        fi
    done
    if [ "${1:-}" = installed ]; then
        echo "This system's Postgres is older than 15. Install a newer one, or set DATABASE_URL." >&2
        return 1
    fi
    install_packages postgresql postgresql-server postgresql@18
    need_postgres installed
}

need_browser() {
    [ -n "${CHROME:-}" ] || has chromium || has chromium-browser || has google-chrome ||
        install_packages chromium chromium "--cask chromium"
    has curl || install_packages curl curl curl
}

# Most systems package an older Node.js, but its npm can fetch a newer one, which stays inside this project.
need_node() {
    local private=$PWD/target/node
    if has_version node $OLDEST_NODE; then return; fi
    has npm || install_packages npm npm node
    PATH=$private/node_modules/.bin:$PATH
    if ! has_version node $OLDEST_NODE; then
        echo "Installing Node.js $OLDEST_NODE in $private…" >&2
        npm install --prefix "$private" --ignore-scripts=false --no-audit --no-fund "node@$OLDEST_NODE" >&2 || true
        hash -r
    fi
    require_version Node.js node $OLDEST_NODE "See https://nodejs.org/en/download."
}

need_node_packages() {
    need_node
    local installed=node_modules/.installed-lock.json
    if ! cmp -s package-lock.json $installed; then
        npm ci --no-audit --no-fund >&2
        cp package-lock.json $installed
    fi
}

# Installs what the file $1 lists into the virtual environment $2, and puts that first on the PATH.
need_python_packages() {
    local installed=$2/installed-requirements.txt
    if ! cmp -s "$1" "$installed"; then
        python3 -c 'import ensurepip' 2>/dev/null || install_packages python3-venv python3 python
        if ! python3 -c 'import sys; sys.exit(sys.version_info < (3, 11))'; then
            echo "This system's python3 is older than 3.11. Put a newer one on the PATH." >&2
            return 1
        fi
        python3 -m venv --clear "$2"
        "$2/bin/pip" install --quiet --disable-pip-version-check --requirement "$1" >&2
        cp "$1" "$installed"
    fi
    PATH=$PWD/$2/bin:$PATH
}

# Installing Debian's package would start a service on port 80, so it is only unpacked, where the tests look for it.
need_nginx() {
    local unpacked=$PWD/target/nginx
    if has nginx || [ -x "$unpacked/usr/sbin/nginx" ]; then return; fi
    if has apt-get; then unpack_package nginx "$unpacked"; fi
    # In older releases that package holds no program.
    [ -x "$unpacked/usr/sbin/nginx" ] || install_packages nginx nginx nginx
}

# As with nginx, Debian's package would start a service. The libraries that it needs start none.
need_pgbouncer() {
    local unpacked=$PWD/target/pgbouncer
    PATH=$PATH:/usr/sbin:$unpacked/usr/sbin
    if ! has pgbouncer && has apt-get; then
        install_packages "libc-ares-dev libevent-dev" "" ""
        unpack_package pgbouncer "$unpacked"
    fi
    has pgbouncer || install_packages pgbouncer pgbouncer pgbouncer
}

need_openssl() { has openssl || install_packages openssl openssl openssl; }

# conda-forge has these ready built, in these versions at the latest. Compiling them takes minutes.
need_cargo_checkers() {
    local tools=$PWD/target/checkers
    PATH=$PATH:$tools/bin
    if has cargo-deny && has cargo-machete; then return; fi
    if has micromamba; then
        micromamba create --yes --quiet --prefix "$tools" --channel conda-forge cargo-deny=0.19 cargo-machete=0.9
    else
        cargo install --locked --root "$tools" 'cargo-deny@^0.19' 'cargo-machete@^0.9'
    fi >&2
}

# As with nginx, Debian's package would start a service.
need_promtool() {
    local unpacked=$PWD/target/prometheus
    PATH=$PATH:$unpacked/usr/bin
    has promtool || ! has apt-get || unpack_package promtool "$unpacked" || unpack_package prometheus "$unpacked"
    has promtool || install_packages prometheus golang-github-prometheus prometheus
}

# Puts the files of Debian's package $1 in the folder $2, without installing it.
unpack_package() {
    as_root apt-get update -qq >&2
    mkdir -p "$2"
    (cd "$2" && apt-get download -qq "$1" && dpkg-deb --extract "$1"_*.deb .) >&2
}

# Starts a Postgres with stock settings in the empty folder $1, and sets THROWAWAY_URL.
start_throwaway_postgres() {
    if [ "$(id -u)" = 0 ]; then chown nobody "$1"; fi
    in_cluster "$1" initdb --username headroom --auth trust --no-sync
    in_cluster "$1" pg_ctl start --log "$1/log" --options "-k $1 -c listen_addresses="
    export THROWAWAY_URL="postgres://headroom@localhost/postgres?host=$1"
}

stop_throwaway_postgres() {
    if [ -f "$1/postmaster.pid" ]; then in_cluster "$1" pg_ctl stop --mode immediate; fi
    rm -rf "$1"
}

in_cluster() {
    local command=("$POSTGRES_BIN/$2" --pgdata "$1" "${@:3}")
    if [ "$(id -u)" = 0 ]; then command=(runuser -u nobody -- "${command[@]}"); fi
    (cd / && "${command[@]}" >/dev/null)
}
