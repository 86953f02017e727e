#!/usr/bin/env bash
# Builds a guest in the current folder: vmlinuz, initrd, disk.img, and a busybox for the host.
# Packages are only unpacked, so this needs no root and installs nothing.
# usage: build.sh KERNEL_RELEASE USERLAND_RELEASE KUBELET
set -euo pipefail
kernel_release=$1 release=$2 kubelet=$3
PATH=$PATH:/usr/sbin:/sbin
work=$PWD/work
root=$work/root
mkdir -p "$work"/{lists/partial,archives/partial,kernel,initrd/{bin,modules,dev,new}} "$root"/usr/{bin,sbin,lib,lib64}
touch "$work/status"

for name in $(printf '%s\n' "$release" "$kernel_release" | uniq); do
  echo "deb [arch=amd64 target=Packages signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]" \
    "http://deb.debian.org/debian $name main"
done > "$work/sources.list"
own=(-qq -o "Dir::State=$work" -o "Dir::State::status=$work/status" -o "Dir::Cache=$work" -o Dir::Cache::archives=archives
  -o "Dir::Etc::SourceList=$work/sources.list" -o Dir::Etc::SourceParts=- -o Dir::Cache::pkgcache=packages.bin
  -o APT::Architecture=amd64 -o APT::Sandbox::User="$(id -un)" -o Acquire::Retries=3 -o Debug::NoLocking=true)
apt-get "${own[@]}" update
apt-get "${own[@]}" install --yes --download-only --no-install-recommends --target-release "$release" \
  apparmor busybox-static containerd containernetworking-plugins libc-bin libgcc-s1 mount perl-base runc
kernel=$(apt-cache "${own[@]}" show "linux-image-amd64/$kernel_release" | sed -n 's/^Depends: \(linux-image-[^ ]*\).*/\1/p')
(cd "$work/kernel" && apt-get "${own[@]}" download "$kernel" && dpkg-deb -x ./*.deb .)

for folder in bin sbin lib lib64; do ln -s "usr/$folder" "$root/$folder"; done
for package in "$work"/archives/*.deb; do
  dpkg-deb --fsys-tarfile "$package" | tar -x --keep-directory-symlink --exclude=./usr/share/{doc,man,locale} -C "$root"
done
cp "$root/bin/busybox" busybox
cp "$work"/kernel/boot/vmlinuz-* vmlinuz

link_applets() {
  for applet in $(./busybox --list); do
    [[ -e $1/usr/bin/$applet || -L $1/usr/bin/$applet || -e $1/usr/sbin/$applet ]] || ln -s busybox "$1/usr/bin/$applet"
  done
}

# The initramfs loads the modules, each after those that it depends on.
add_module() {
  local file target=$work/initrd/modules/$1.ko dependency
  file=$(find "$work/kernel" -name "${1//[-_]/[-_]}.ko*")
  [[ -n $file && ! -e $target ]] || return 0
  xz --decompress --stdout --force "$file" > "$target"
  for dependency in $(tr '\0' '\n' < "$target" | sed -n 's/^depends=//p' | tr ',-' ' _'); do add_module "$dependency"; done
  echo "$1" >> "$work/initrd/modules/order"
}
for module in virtio_pci virtio_blk virtio_net crc32c_generic ext4 9pnet_virtio 9p overlay veth; do add_module $module; done
cp busybox "$work/initrd/bin/"
cat > "$work/initrd/init" <<'END'
#!/bin/busybox sh
for module in $(/bin/busybox cat /modules/order); do /bin/busybox insmod "/modules/$module.ko"; done
/bin/busybox mount -t devtmpfs dev /dev
/bin/busybox mount -t ext4 /dev/vda /new
exec /bin/busybox switch_root /new /init
END
chmod +x "$work/initrd/init"
(cd "$work/initrd" && find . | "$OLDPWD/busybox" cpio -o -H newc 2> /dev/null) > initrd

# The images, as `docker save` writes them. They share one layer: busybox, ldconfig, and perl for raw system calls.
layer=$work/layer images=$work/images
mkdir -p "$layer"/{etc,tmp,usr/{bin,sbin,lib64,lib/x86_64-linux-gnu}} "$images"
chmod 1777 "$layer/tmp"
for folder in bin sbin lib lib64; do ln -s "usr/$folder" "$layer/$folder"; done
for file in bin/{busybox,perl} sbin/ldconfig lib64/ld-linux-x86-64.so.2 lib/x86_64-linux-gnu/lib{c.so.6,m.so.6,crypt.so.1}; do
  [[ $file == lib64/* ]] && from=lib/x86_64-linux-gnu/${file#*/} || from=$file
  cp "$root/usr/$from" "$layer/usr/$file"
done
link_applets "$layer"
printf '%s\n' root:x:0:0::/:/bin/sh app:x:1000:1000::/:/bin/sh | tee "$root/etc/passwd" > "$layer/etc/passwd"
printf '%s\n' root:x:0: app:x:1000: | tee "$root/etc/group" > "$layer/etc/group"
tar -c --owner=0 --group=0 -C "$layer" -f "$images/layer.tar" .
digest=$(sha256sum < "$images/layer.tar" | cut -d' ' -f1)
image() {
  printf '{"architecture":"amd64","os":"linux","rootfs":{"type":"layers","diff_ids":["sha256:%s"]},
    "config":{"Env":["PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"],%s}}' "$digest" "$2" > "$images/${1/:/-}.json"
  printf '{"Config":"%s.json","RepoTags":["registry.example/%s"],"Layers":["layer.tar"]}\n' "${1/:/-}" "$1"
}
{
  image pause:1 '"Cmd":["sleep","1000000"]'
  image tools:1 '"Cmd":["true"]'
  image tools:numeric-user '"Cmd":["true"],"User":"1000"'
  image tools:named-user '"Cmd":["true"],"User":"app"'
  image tools:no-command '"User":""'
} | paste -sd, | sed 's/.*/[&]/' > "$images/manifest.json"
(cd "$images" && tar -cf "$root/images.tar" ./*  --transform 's,^\./,,')

link_applets "$root"
mkdir -p "$root"/{dev,proc,sys,run,tmp,share,var/log,var/lib/kubelet,etc/containerd,etc/cni/net.d}
ln -sfn ../run "$root/var/run"
cp "$kubelet" "$root/usr/bin/kubelet"
install -m 755 init.sh "$root/init"
mke2fs -q -t ext4 -O ^has_journal -d "$root" disk.img 8G > /dev/null
rm -rf "$work"
