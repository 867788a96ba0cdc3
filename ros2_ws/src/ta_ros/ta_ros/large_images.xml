<?xml version="1.0" encoding="UTF-8"?>
<!-- For a process that publishes images. Fast DDS's own shared-memory segment, 512 KiB, holds less
     than one 640x480 image, so parts are lost: resent late if reliable, and never if best-effort. -->
<profiles xmlns="http://www.eprosima.com">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>large_images</transport_id>
      <type>SHM</type>
      <segment_size>8388608</segment_size>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="large_images" is_default_profile="true">
    <rtps>
      <userTransports>
        <transport_id>large_images</transport_id>
      </userTransports>
    </rtps>
  </participant>
</profiles>
