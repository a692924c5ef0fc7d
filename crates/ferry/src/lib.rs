//! Run OpenCL C kernels on any GPU, or on the CPU, through one API.
