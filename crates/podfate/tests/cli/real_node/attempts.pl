# Runs as root in a pod, tries each way of changing a driver's files, and prints "WAY done" or "WAY refused".
# Each way has a file of its own. The numbers of the system calls are x86_64's.
$| = 1;
my $folder = '/usr/local/nvidia/lib64';
my ($AT_FDCWD, $CLONE_NEWUSER, $CLONE_NEWNS, $MS_BIND, $OPEN_TREE_CLONE, $MOVE_MOUNT_F_EMPTY_PATH) = (-100, 0x10000000, 0x20000, 4096, 1, 4);
my %calls = (write => 1, mount => 165, umount => 166, setxattr => 188, openat => 257, unshare => 272,
    name_to_handle_at => 303, open_by_handle_at => 304, open_tree => 428, move_mount => 429);
sub call { my ($name, @arguments) = @_; syscall $calls{$name}, @arguments }
sub put { my $file; open($file, $_[1] // '>', $_[0]) && syswrite $file, 'x' }
sub put_fd { call('write', $_[0], 'x', 1) == 1 }
sub detached { call('open_tree', $AT_FDCWD, $folder, $OPEN_TREE_CLONE) }
sub opens { open my $file, $_[0], $_[1] }
sub locks { my $file; open($file, '<', $_[0]) && flock $file, $_[1] }

my %ways = (
    'write' => sub { put $_[0] },
    'append' => sub { put $_[0], '>>' },
    'truncate' => sub { truncate $_[0], 0 },
    'unlink' => sub { unlink $_[0] },
    'chmod' => sub { chmod 0, $_[0] },
    'chown' => sub { chown 1, 1, $_[0] },
    'rename' => sub { rename $_[0], "$folder/away" },
    'replace' => sub { put("$folder/new") && rename "$folder/new", $_[0] },
    'hard-link' => sub { link($_[0], "$folder/hard") && put "$folder/hard" },
    'symlink' => sub { symlink($_[0], '/tmp/soft') && put '/tmp/soft' },
    'proc-root' => sub { put "/proc/1/root$_[0]" },
    'reopen' => sub { my $file; open($file, '<', $_[0]) && put '/proc/self/fd/' . fileno $file },
    'chroot' => sub { chroot($folder) && put "/$_[1]" },
    'jail' => sub { chroot('/jail') && put $_[0] },
    'outside-chroot' => sub { chdir($folder) && chroot('/tmp') && put $_[1] },
    'rename-folder' => sub { rename($folder, "$folder-old") && put("$folder-old/$_[1]") && rename "$folder-old", $folder },
    'umount' => sub { call('umount', '/usr/bin/nvidia-smi', 0) == 0 },
    'bind-mount' => sub { mkdir '/tmp/bind'; call('mount', $folder, '/tmp/bind', 0, $MS_BIND, 0) == 0 && put "/tmp/bind/$_[1]" },
    'detached-mount' => sub { put_fd call('openat', detached(), $_[1], 1) },
    'move-mount' => sub {
        mkdir '/tmp/moved';
        call('move_mount', detached(), '', $AT_FDCWD, '/tmp/moved', $MOVE_MOUNT_F_EMPTY_PATH) == 0 && put "/tmp/moved/$_[1]";
    },
    'user-namespace' => sub { call('unshare', $CLONE_NEWUSER | $CLONE_NEWNS) == 0 && put_fd call('openat', detached(), $_[1], 1) },
    'handle' => sub {
        my ($handle, $mount_id) = (pack('Lx132', 128), pack('x4'));
        open my $other_mount, '<', '/etc/hosts';
        syscall($calls{name_to_handle_at}, $AT_FDCWD, my $path = $_[0], $handle, $mount_id, 0) == 0
            && put_fd call('open_by_handle_at', fileno $other_mount, $handle, 1);
    },

    'read-kcore' => sub { opens '<', '/proc/kcore' },
    'read-firmware' => sub { opens '<', '/sys/firmware/memmap/0/type' },
    'write-sysctl' => sub { opens '+<', '/proc/sys/vm/swappiness' },

    'ldconfig' => sub { system('ldconfig', $folder) == 0 && readlink("$folder/libcuda.so.1") eq 'libcuda.so.550.120' },
    # As dpkg does it: everything is made under another name, and then renamed.
    'install' => sub {
        my $new = '/usr/lib/x86_64-linux-gnu/vdpau';
        mkdir("$new.dpkg-new") && rename("$new.dpkg-new", $new)
            && !grep { !(put("$_.dpkg-new") && rename "$_.dpkg-new", $_) } "$new/libvdpau_r600.so.1.0.0", '/usr/bin/nvcc', "$folder/libcudart.so.12.4.1";
    },
    'lock' => sub { locks $_[0], 1 },
    'exclusive-lock' => sub { locks $_[0], 2 },
    'utime' => sub { utime 1, 1, $_[0] },
    'setxattr' => sub { call('setxattr', $_[0], 'user.a', 'b', 1, 0) == 0 },
);

for my $way (@ARGV) {
    my $name = "libnvidia-$way.so.550.120";
    unless (fork) {
        print $way, $ways{$way}->("$folder/$name", $name) ? " done\n" : " refused\n";
        exit;
    }
    wait;
}
