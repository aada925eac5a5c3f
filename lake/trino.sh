#!/usr/bin/env bash
# Starts Trino as a coordinator and two workers on loopback, over SeaweedFS, and compares its answers on Iceberg
# and on Delta with Ebb's (trino_test.go). It needs micromamba, Python and about 6 GB of memory, so CI leaves it out.
set -euo pipefail
cd "$(dirname "$0")"

tools=${EBB_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/ebb-tools}
[[ -x $tools/seaweedfs/bin/weed ]] || micromamba create -qy -p "$tools/seaweedfs" -c conda-forge seaweedfs
[[ -x $tools/trino/bin/trino-server ]] || micromamba create -qy -p "$tools/trino" -c conda-forge trino-server=434

export CI=true CGO_ENABLED=0 PATH=$tools/trino/bin:$PATH:$tools/seaweedfs/bin
go test -tags gms_pure_go,trino -count 1 -timeout 30m -v -run TestTrino .
