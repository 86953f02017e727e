mkdir -p /data/sets
echo text > /data/file
mkfifo /data/pipe
ln -s sets /data/link
ln -s nothing /data/dangling
ln -s /var/log /data/away
