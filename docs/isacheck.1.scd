isacheck(1)

# NAME

isacheck - check the x86-64 level of processors and programs, and guard boot images

# SYNOPSIS

*isacheck* [*--level*] [*--require* _REQ_] [*--dump*] [*--from* _FILE_...]++
*isacheck embed* _IMAGE_ *-o* _OUT_ *--require* _REQ_ [_OPTION_...]++
*isacheck embed* _IMAGE_ *--inspect*++
*isacheck scan* [*--require* _REQ_] _PATH_...++
*isacheck --bench* [_OPTION_...]++
*isacheck compare* _BASE_ _OTHER_...

# DESCRIPTION

With no arguments, *isacheck* reports the processor's level, from x86-64-v1 to
x86-64-v4, its features, what the next level lacks and why. The level is what
programs can use; where the kernel has switched something off, the hardware's
level is given too.

_REQ_ is a level, features or both, separated by commas and in any case: *v3*,
*x86-64-v3*, *v2,avx*, *aes*.

Every command takes these:

*--json*
	The same as *--format json*. JSON and *--level* are stable; other text is for
	people.

*--format* _NAME_
	*text* or *json*. The check also has *prometheus* and *nfd*; *--bench* and
	*compare* also have *markdown*, *csv* and *html*.

*-h*, *--help*
	Print that command's help.

# THE CHECK

*--level*
	Print the level alone. With several files, the highest that all share.

*--require* _REQ_
	Print nothing if _REQ_ is met; otherwise what is missing and what to do, on
	standard error.

*--dump*
	Print the raw snapshot, for bug reports and *--from*.

*--from* _FILE_...
	Judge other machines, from *isacheck --dump*, _/proc/cpuinfo_, *lscpu*,
	*cpuid -r*, *cpuid_tool --save* or AIDA64. *-* is standard input.

*-V*, *--version*
	Print the version.

# EMBED

Makes a copy of _IMAGE_ that checks the processor as it boots. _IMAGE_ is an ISO,
an initrd, isolinux's or GRUB's BIOS boot file, or a guard. It is never changed.
ISOs need *xorriso*(1) and *mtools*(1).

*-o*, *--output* _OUT_
	The file to write. It appears whole or not at all.

*--require* _REQ_, *--name* _TEXT_, *--url* _URL_, *--on-fail* _MODE_, *--next* _PATH_
	The policy, as in *isacheck.conf*(5). It replaces any earlier one whole.

*--sign-key* _KEY_, *--sign-cert* _CERT_
	Sign the EFI guard with *sbsign*(1), and in an ISO put it between shim and
	GRUB. The image's shim must trust that key.

*--inspect*
	Show the guards in _IMAGE_, and the boot paths that they cover.

# SCAN

Tells which level software needs, without running it. A _PATH_ is an ELF file, a
folder, or an archive: a static library, tar, cpio, initrd, deb, rpm or saved
container image.

*--require* _REQ_
	Fail if a file needs more.

*--strict*
	Also fail if a file contains more, even behind a run-time test.

*--all*
	Describe every file.

# BENCH

Measures what a higher level gains, with 95% intervals: on built-in workloads, or
on your own programs.

*--levels* _A_,_B_
	The levels to compare; *v2,v3* by default. *v3,v3* is a control.

*--only* _GLOB_,...
	Only the workloads or groups that match.

*--list*
	Name the workloads.

*--time* _SECONDS_
	How long to measure.

*-O2*, *-O3*
	How the workloads are optimised.

*--suite* *kernels*|*system*
	*system* measures this kernel and installation, for *compare*.

*--build* _CMD_
	A shell command, run for each level with CFLAGS, CXXFLAGS, RUSTFLAGS and
	GOAMD64 set. *{level}* stands for the level, and *{dir}* for a fresh folder.

*--run* _CMD_
	A shell command to time. Two compare existing builds. One without *--build*
	compares glibc held to each level.

# COMPARE

Sets saved results side by side, as percentages of _BASE_: the JSON of *--bench*,
and the output of *7z b*, *cryptsetup benchmark* and *time*.

*--names* _A_,_B_,...
	What to call the files.

# EXIT STATUS

*0*
	Met, or done.

*1*
	Not met.

*2*
	Wrong usage, unreadable input or any other failure.

# ENVIRONMENT

*NO_COLOR*
	Switches colour off. There is none anyway unless the output is a terminal.

*SOURCE_DATE_EPOCH*
	Makes the ISO that *embed* writes reproducible, unless it signs a guard.

# EXAMPLES

Stop an installer script on an old processor:

	isacheck --require v3 || exit

Find what an initrd needs, and guard the ISO that holds it:

	isacheck scan initrd.img++
isacheck embed in.iso -o out.iso --require v3 --name "Example Linux 10"

# SEE ALSO

*isacheck.conf*(5), and the pages in _/usr/share/doc/isacheck_.
