// Runs a command that cannot make a file setuid or setgid, or give it a capability. Nor can anything that it starts.
// Clearing the bits after an install would leave a moment in which the agent could use them.
#include <errno.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifdef __x86_64__
#define ARCHITECTURE AUDIT_ARCH_X86_64
#else
#define ARCHITECTURE AUDIT_ARCH_AARCH64
#endif
// Newer than some of the headers. The numbers are the same on both architectures.
#define FCHMODAT2 452
#define SETXATTRAT 463
// Calls of the x32 interface have this bit.
#define X32 0x40000000

#define LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define FAIL(error) BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | error)
#define ALLOW BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)
#define IF(test, value, steps) BPF_JUMP(BPF_JMP | test | BPF_K, value, 0, steps)

#define REFUSE(call, error) IF(BPF_JEQ, call, 1), FAIL(error)
#define REFUSE_BITS(mode) LOAD(args[mode]), IF(BPF_JSET, S_ISUID | S_ISGID, 1), FAIL(EPERM), ALLOW
#define CHECK_MODE(call, mode) IF(BPF_JEQ, call, 4), REFUSE_BITS(mode)

static struct sock_filter rules[] = {
    LOAD(arch),
    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, ARCHITECTURE, 1, 0),
    FAIL(ENOSYS),
    LOAD(nr),
    IF(BPF_JSET, X32, 1),
    FAIL(ENOSYS),
#ifdef __x86_64__
    CHECK_MODE(SYS_chmod, 1),
    CHECK_MODE(SYS_creat, 1),
    CHECK_MODE(SYS_mknod, 1),
    CHECK_MODE(SYS_open, 2),
#endif
    CHECK_MODE(SYS_fchmod, 1),
    CHECK_MODE(SYS_fchmodat, 2),
    CHECK_MODE(FCHMODAT2, 2),
    CHECK_MODE(SYS_mknodat, 2),
    CHECK_MODE(SYS_openat, 3),
    // Capabilities are extended attributes. Debian's packages expect file systems that have none.
    REFUSE(SYS_setxattr, EOPNOTSUPP),
    REFUSE(SYS_lsetxattr, EOPNOTSUPP),
    REFUSE(SYS_fsetxattr, EOPNOTSUPP),
    REFUSE(SETXATTRAT, EOPNOTSUPP),
    // A filter cannot see the modes that these are given.
    REFUSE(SYS_openat2, ENOSYS),
    REFUSE(SYS_io_uring_setup, ENOSYS),
    ALLOW,
};

int main(int count, char **arguments) {
  struct sock_fprog filter = {sizeof rules / sizeof *rules, rules};
  if (count < 2) return 2;
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) || prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter)) {
    perror("Packages cannot be installed safely here, because the kernel refused a seccomp filter");
    return 126;
  }
  setenv("LD_PRELOAD", "/usr/local/lib/plain-modes.so", 1);
  execvp(arguments[1], arguments + 1);
  perror(arguments[1]);
  return 127;
}
