#!/bin/sh
# Stands in for kube-proxy in the guest.

# The address of the Service `kubernetes` is in 127/8, so each new pod gets a relay on its own loopback.
mkdir -p /usr/lib/cni-wrapped /run/services
cp -L /usr/lib/cni/ptp /usr/lib/cni-wrapped/ptp
rm /usr/lib/cni/ptp
cat > /usr/lib/cni/ptp <<'END'
#!/bin/sh
if [ "$CNI_COMMAND" = ADD ]; then
  nsenter "-n$CNI_NETNS" nc -ll -p 443 -e nsenter -n/proc/1/ns/net nc 10.0.2.100 6443 < /dev/null > /dev/null 2>&1 &
  until nsenter "-n$CNI_NETNS" netstat -ltn | grep -q ':443 '; do sleep 0.1; done
fi
exec /usr/lib/cni-wrapped/ptp
END

# kube-apiserver asks for `CONNECT IP:PORT`, and the file of that name holds a pod's address and port.
cat > /run/tunnel <<'END'
#!/bin/sh
read -r _ target _
while read -r header && [ ${#header} -gt 1 ]; do :; done
read -r address port < "/run/services/$target" || exit
printf 'HTTP/1.1 200 OK\r\n\r\n'
exec nc "$address" "$port"
END
chmod +x /usr/lib/cni/ptp /run/tunnel
nc -ll -p 7443 -e /run/tunnel > /dev/null 2>&1 &
