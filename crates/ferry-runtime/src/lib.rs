//! Internal to Ferry: devices, buffers, programs, queues and events.
