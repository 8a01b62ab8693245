"""Environment variables for a process that works through frames. Systems without glibc ignore them."""

# By default each large array goes back to the kernel when it is freed, and the next frame pays for fresh
# pages: a sixth of its time outside the network.
KEEP_FREED_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TOP_PAD_": str(2**26)}
