# Sourced by test. The servers and the browser that the tests run.

# Each Debian package, and a program or file that shows it is there.
needed=(
  redis-server:redis-server
  mariadb-server:mariadbd
  mariadb-client:mariadb-dump
  galera-4:/usr/lib/galera/libgalera_smm.so
  rsync:rsync
  postgresql:initdb
  postgresql-client:pg_dump
  pgbouncer:pgbouncer
  chromium-headless-shell:chromium-headless-shell
  fonts-noto-color-emoji:/usr/share/fonts/truetype/noto/NotoColorEmoji.ttf
  nginx-light:nginx
  nodejs:node
  node-express:/usr/share/nodejs/express
  node-cookie-parser:/usr/share/nodejs/cookie-parser
  node-ejs:/usr/share/nodejs/ejs
  node-http-proxy:/usr/share/nodejs/http-proxy
  openssl:openssl
  git:git
  curl:curl
  jq:jq
  procps:ps
  eatmydata:eatmydata
)

missing_packages() {
  local PATH="$PATH:/usr/sbin" folder entry sign
  for folder in /usr/lib/postgresql/*/bin; do PATH+=":$folder"; done
  for entry in "${needed[@]}"; do
    sign=${entry#*:}
    case $sign in
      /*) [ -e "$sign" ] ;;
      *) command -v "$sign" >/dev/null ;;
    esac || printf '%s ' "${entry%%:*}"
  done
  can_make_environment || printf 'python3-venv '
}

# Debian's Python cannot without python3-venv.
can_make_environment() {
  [ -x "$root/.venv/bin/pip" ] || "$(find_python)" -c 'import ensurepip' 2>/dev/null
}

ensure_programs() {
  local missing as_root=()
  missing=$(missing_packages)
  [ -n "$missing" ] || return 0
  [ "$(id -u)" = 0 ] || as_root=(sudo --non-interactive)
  if command -v apt-get >/dev/null && ${as_root[@]+"${as_root[@]}"} true 2>/dev/null; then
    echo "Installing with apt: $missing" >&2
    # shellcheck disable=SC2086
    ${as_root[@]+"${as_root[@]}"} "$root/scripts/apt-install" $missing >&2 </dev/null || true
  fi
  report_missing_programs
}

report_missing_programs() {
  local missing outcome="are skipped, and pytest lists them"
  missing=$(missing_packages)
  [ -n "$missing" ] || return 0
  [ "${CI:-}" != true ] || outcome="fail, as CI is true"
  echo "Not installed (by their Debian names): $missing" >&2
  echo "The tests that need them $outcome." >&2
}
