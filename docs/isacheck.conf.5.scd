isacheck.conf(5)

# NAME

isacheck.conf - the policy of isacheck's boot guards

# SYNOPSIS

_/etc/isacheck.conf_, for the initramfs hooks++
_isacheck.conf_, in the folder of the EFI guard

# DESCRIPTION

Each line is _key_=_value_, in UTF-8. Keys may be in any case, a value may stand
in quotes, and the last line for a key wins. Blank lines are ignored. A comment
starts with *#*, on a line of its own or after a value; in a *name* without
quotes, *#* is text. The file may have up to 64 KiB.

A fault in the file never stops a boot. It is reported, and the guard then at
most warns.

# KEYS

*require*=_REQUIREMENT_
	A level, features or both: *v3*, *x86-64-v2,avx*, *aes*. Without one, nothing
	is checked.

*name*=_TEXT_
	What the computer cannot run, in up to 100 bytes. Screens show a question
	mark for each character outside ASCII.

*url*=_ADDRESS_
	Where to get an image that will run, in up to 150 bytes.

*on-fail*=*stop*|*warn*|*poweroff*
	*stop*, the default, waits for a key. *warn* shows the screen for 10 seconds
	and boots. *poweroff* shows it for 30 seconds and powers off. Those two need
	no key, and so suit unattended machines.

*next*=_PATH_
	For the EFI guard: the loader to start, on the same volume, in ASCII, with
	*/* or *\\*. A relative path starts in the guard's folder. Where this is not
	set or cannot be loaded, _isacheck-next.efi_ is started if it exists.

# OTHER SOURCES

The EFI guard takes the same keys as load options, separated by spaces; they win
over the file. A policy that *isacheck embed* has written into a guard wins over
both, outright.

*isacheck=off* and *isacheck=warn* on the kernel's command line override the
initramfs guard. Earlier guards cannot see them.

A change to _/etc/isacheck.conf_ takes effect when the initramfs is next
generated.

# EXAMPLE

```
require=x86-64-v3
name=Example Linux 10
url=https://example.org/v2
```

# SEE ALSO

*isacheck*(1)
