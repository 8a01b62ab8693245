"""Environment variables that make a job quicker and change no result. A user's own values come first."""

JOB_ENVIRONMENT = {
    # By default glibc gives each large array back to the kernel when it is freed, and the next frame pays
    # for fresh pages: a sixth of its time outside the network.
    "MALLOC_MMAP_THRESHOLD_": str(2**25),
    "MALLOC_TOP_PAD_": str(2**26),
    # Torch's threads spin while they wait for each other, which on a busy machine is four times as slow.
    "OMP_WAIT_POLICY": "PASSIVE",
}
