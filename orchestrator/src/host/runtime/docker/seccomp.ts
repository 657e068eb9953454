/** What ordinary programs call. Nothing here needs a capability that a sandbox lacks. */
const ORDINARY = `
  accept accept4 access adjtimex alarm arch_prctl bind brk cachestat capget capset chdir chmod chown clock_adjtime
  clock_getres clock_gettime clock_nanosleep close close_range connect copy_file_range creat dup dup2 dup3
  epoll_create epoll_create1 epoll_ctl epoll_pwait epoll_pwait2 epoll_wait eventfd eventfd2 execve execveat exit
  exit_group faccessat faccessat2 fadvise64 fallocate fanotify_mark fchdir fchmod fchmodat fchmodat2 fchown fchownat
  fcntl fdatasync fgetxattr flistxattr flock fork fremovexattr fsetxattr fstat fstatfs fsync ftruncate futex
  futex_waitv futimesat get_mempolicy get_robust_list get_thread_area getcpu getcwd getdents getdents64 getegid
  geteuid getgid getgroups getitimer getpeername getpgid getpgrp getpid getppid getpriority getrandom getresgid
  getresuid getrlimit getrusage getsid getsockname getsockopt gettid gettimeofday getuid getxattr inotify_add_watch
  inotify_init inotify_init1 inotify_rm_watch io_cancel io_destroy io_getevents io_pgetevents io_setup io_submit
  ioctl ioprio_get ioprio_set kill landlock_add_rule landlock_create_ruleset landlock_restrict_self lchown lgetxattr
  link linkat listen listxattr llistxattr lremovexattr lseek lsetxattr lstat madvise membarrier memfd_create mincore
  mkdir mkdirat mknod mknodat mlock mlock2 mlockall mmap mprotect mq_getsetattr mq_notify mq_open mq_timedreceive
  mq_timedsend mq_unlink mremap msgctl msgget msgrcv msgsnd msync munlock munlockall munmap name_to_handle_at
  nanosleep newfstatat open openat openat2 pause personality pidfd_open pidfd_send_signal pipe pipe2 pkey_alloc
  pkey_free pkey_mprotect poll ppoll prctl pread64 preadv preadv2 prlimit64 process_mrelease process_vm_readv
  process_vm_writev pselect6 ptrace pwrite64 pwritev pwritev2 read readahead readlink readlinkat readv recvfrom
  recvmmsg recvmsg remap_file_pages removexattr rename renameat renameat2 restart_syscall rmdir rseq rt_sigaction
  rt_sigpending rt_sigprocmask rt_sigqueueinfo rt_sigreturn rt_sigsuspend rt_sigtimedwait rt_tgsigqueueinfo
  sched_get_priority_max sched_get_priority_min sched_getaffinity sched_getattr sched_getparam sched_getscheduler
  sched_rr_get_interval sched_setaffinity sched_setattr sched_setparam sched_setscheduler sched_yield seccomp select
  semctl semget semop semtimedop sendfile sendmmsg sendmsg sendto set_robust_list set_thread_area set_tid_address
  setfsgid setfsuid setgid setgroups setitimer setpgid setpriority setregid setresgid setresuid setreuid setrlimit
  setsid setsockopt setuid setxattr shmat shmctl shmdt shmget shutdown sigaltstack signalfd signalfd4 socketpair
  splice stat statfs statx symlink symlinkat sync sync_file_range syncfs sysinfo tee tgkill time timer_create
  timer_delete timer_getoverrun timer_gettime timer_settime timerfd_create timerfd_gettime timerfd_settime times
  tkill truncate umask uname unlink unlinkat utime utimensat utimes vfork vmsplice wait4 waitid write writev`;

/** What rootless Docker adds. The kernel grants these only inside a user namespace of the caller's own. */
const NAMESPACES_AND_MOUNTS = `
  clone clone3 unshare setns sethostname setdomainname chroot pivot_root mount umount2 mount_setattr move_mount
  open_tree fsopen fsconfig fsmount fspick`;

/** Unix, IPv4, IPv6, netlink and packet sockets. Not vsock, which reaches the hypervisor, nor the kernel's crypto. */
const SOCKET_FAMILIES = [1, 2, 10, 16, 17];

const ENOSYS = 38;
const words = (text: string): string[] => text.trim().split(/\s+/);

/** An allowlist, so bpf, perf events, io_uring, userfaultfd, keyrings and modules stay shut. */
export const nestedSeccomp = {
  defaultAction: "SCMP_ACT_ERRNO",
  syscalls: [
    { action: "SCMP_ACT_ALLOW", names: [...words(ORDINARY), ...words(NAMESPACES_AND_MOUNTS)] },
    ...SOCKET_FAMILIES.map((value) => ({
      action: "SCMP_ACT_ALLOW",
      names: ["socket"],
      args: [{ index: 0, value, op: "SCMP_CMP_EQ" }],
    })),
    // runc does without a keyring only when told that the kernel has none.
    { action: "SCMP_ACT_ERRNO", errnoRet: ENOSYS, names: ["keyctl", "add_key", "request_key"] },
  ],
};
