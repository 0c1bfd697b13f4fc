/* The share of processor time that a container allows this process. */
#ifndef NOCK_OS_CPU_QUOTA_H
#define NOCK_OS_CPU_QUOTA_H

/* How many processors the quota can keep busy, rounded up, or 0 if there is no quota. It reads
 * several files, whose paths it puts behind `root`: "" for the system's own. */
int nock_cpu_quota(const char *root);

#endif
