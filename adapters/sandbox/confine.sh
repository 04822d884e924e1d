# Starts the runner: sh confine.sh NODE HOME CREDENTIAL CONVERSATION TICKET COMMAND
#
# The runner is not confined, and a variable such as NODE_OPTIONS or OPENSSL_CONF could make Node load a file that the
# agent wrote. So Node starts with almost no variables, and reads the command's environment as data, on descriptor 3.
node=$1 home=$2
shift 2
exec /usr/bin/env -i HOME="$home" ${NODE_EXTRA_CA_CERTS:+"NODE_EXTRA_CA_CERTS=$NODE_EXTRA_CA_CERTS"} \
  "$node" "${0%/*}/runner/main.cjs" "$@" 3<<END
$(/usr/bin/env -0 | command -p base64)
END
