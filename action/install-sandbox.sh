#!/usr/bin/env bash
# Makes bubblewrap work on a Linux runner. A failure is only a warning: many tasks run no command, and tour stops
# one that does before any work is paid for.
set -uo pipefail

as_root() {
  if [ "$(id -u)" = 0 ]; then
    "$@"
  else
    sudo --non-interactive "$@"
  fi
}

sandbox_works() {
  bwrap --unshare-all --ro-bind / / true
}

apparmor_restricts_namespaces() {
  [ "$(sysctl -n kernel.apparmor_restrict_unprivileged_userns 2>/dev/null)" = 1 ]
}

if ! command -v bwrap >/dev/null; then
  as_root apt-get update -qq
  as_root apt-get install -y -qq bubblewrap >/dev/null
fi

# Ubuntu 24.04 denies user namespaces to a program without a profile. This one is for bwrap alone, until the next boot.
if ! sandbox_works 2>/dev/null && apparmor_restricts_namespaces; then
  as_root apparmor_parser --replace --skip-cache <<'PROFILE'
abi <abi/4.0>,
profile tour-bwrap /usr/bin/bwrap flags=(unconfined) {
  userns,
}
PROFILE
fi

if ! sandbox_works; then
  echo "::warning title=tour::bubblewrap does not work on this runner, so a task that runs commands will stop."
fi
