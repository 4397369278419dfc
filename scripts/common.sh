# What the scripts share. They source it.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# install_packages STEP...: installs those of the steps' packages in packages.txt that are missing.
install_packages() {
  local step packages package missing=() as_root=()
  if ! command -v apt-get >/dev/null; then
    echo "There is no apt-get here: install your system's equivalents of $root/scripts/packages.txt yourself."
    return
  fi
  while read -r step packages; do
    [[ " $* " == *" $step "* ]] || continue
    for package in $packages; do
      dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed || missing+=("$package")
    done
  done <"$root/scripts/packages.txt"
  ((${#missing[@]} > 0)) || return 0

  echo "Installing ${missing[*]}"
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# build PRESET: configures and builds in build/.
build() (
  cd "$root"
  cmake --preset "$1" --log-level=WARNING >/dev/null
  cmake --build --preset "$1" --parallel "$(nproc)"
)
