// Leaves the setuid and setgid bits out of a change of mode, so that a package which asks for them still installs.
// This is a courtesy. The guard is the filter in plain-files.c, which refuses a call that still has them.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <sys/stat.h>

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))
#define PLAIN(mode) (mode & ~(S_ISUID | S_ISGID))

int chmod(const char *path, mode_t mode) { return REAL(chmod)(path, PLAIN(mode)); }

int lchmod(const char *path, mode_t mode) { return REAL(lchmod)(path, PLAIN(mode)); }

int fchmod(int file, mode_t mode) { return REAL(fchmod)(file, PLAIN(mode)); }

int fchmodat(int folder, const char *path, mode_t mode, int flags) {
  return REAL(fchmodat)(folder, path, PLAIN(mode), flags);
}
