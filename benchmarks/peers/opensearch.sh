#!/usr/bin/env bash
# The search baseline: runs one OpenSearch node on loopback, in the foreground, with an empty data folder.
#   opensearch.sh PORT      needs root and micromamba; end it by its process id
set -euo pipefail
port=$1
prefix=${TMPDIR:-/tmp}/opensearch-baseline
home=$prefix/libexec/opensearch
exec 9>"$prefix.lock" && flock 9   # there is one data folder: wait for a node that is using it
[ -d "$home" ] || micromamba create -q -y -p "$prefix" -c conda-forge opensearch >&2
rm -rf "$home/modules/ingest-geoip" "$prefix/data"   # that module can download databases
mkdir -p "$home/plugins" "$home/logs" "$prefix/data"
chown nobody "$prefix/data" "$home/config" "$home/logs"
export OPENSEARCH_JAVA_HOME=$prefix/lib/jvm OPENSEARCH_JAVA_OPTS="-Xms2g -Xmx2g"
cd "$home"
exec setpriv --reuid=65534 --regid=65534 --clear-groups bin/opensearch \
  -Ediscovery.type=single-node -Enetwork.host=127.0.0.1 -Ehttp.port="$port" -Etransport.port=$((port + 1)) \
  -Epath.data="$prefix/data" -Ecluster.routing.allocation.disk.threshold_enabled=false
