#!/bin/sh
# A model of libgpiod's three tools, of either generation, under the name by which it is called.
# Like versions 2.0 and 2.1, it refuses a period whose microseconds do not fit in an int.
# Like a Pi, it leaves a line at its last level however gpioset ends. `levels` gets each electrical level that is set.
dir=$(dirname "$0")
generation=$(cat "$dir/generation")
is_held() { kill -0 "$(cat "$dir/holder" 2>/dev/null)" 2>/dev/null; }
refuse() { echo "gpioset: $1" >&2; exit 1; }

case $(basename "$0") in
gpiodetect) printf 'gpiochip0 [gpio-brcmstb] (32 lines)\ngpiochip4 [pinctrl-rp1] (54 lines)\n'; exit ;;
gpioinfo)
  if ! is_held; then use='unused input active-high'
  elif [ "$generation" = 1 ]; then use='"gpioset" output active-low [used]'
  else use='output active-low consumer=gpioset'; fi
  printf 'gpiochip4 - 54 lines:\n\tline  22:\t"GPIO22" %s\n' "$use"; exit ;;
esac

invert=0 seconds=forever toggles=
[ "$generation" = 1 ] && seconds=0
while [ $# -gt 0 ]; do
  case $generation$1 in
  ?--version) echo "gpioset (libgpiod) v$generation.1"; exit ;;
  ?--active-low) invert=1 ;;
  1--mode=exit | 1--mode=time | 1gpiochip4) ;;
  1--mode=signal) seconds=forever ;;
  1--sec=*) seconds=${1#*=} ;;
  1--usec=*) seconds=$seconds.$(printf %06d "${1#*=}") ;;
  2--chip) shift; [ "$1" = gpiochip4 ] || refuse "wrong chip $1" ;;
  2--toggle) shift; seconds=0; [ "$1" = 0 ] || { seconds=${1%ms,0}e-3 toggles=yes; }
    [ "${1%ms,0}" -le 2147483 ] || refuse "invalid period: ${1%,0}" ;;
  ?22=[01]) value=${1#*=} ;;
  *) refuse "unrecognized option $1" ;;
  esac
  shift
done

is_held && refuse "Device or resource busy"
echo $((value ^ invert)) >>"$dir/levels"
echo $$ >"$dir/holder"
[ "$seconds" = forever ] && exec sleep 600
[ "$toggles" ] || exec sleep "$seconds"
sleep "$seconds" >/dev/null 2>&1
echo $((1 ^ value ^ invert)) >>"$dir/levels"
