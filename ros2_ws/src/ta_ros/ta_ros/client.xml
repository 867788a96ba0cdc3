<?xml version="1.0" encoding="UTF-8"?>
<!-- For a process that joins running nodes. They all describe their topics to it at once, which
     overflows a socket's default buffer, and what is lost comes a second later. Linux caps the size
     at net.core.rmem_max. -->
<profiles xmlns="http://www.eprosima.com">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>roomy_udp</transport_id>
      <type>UDPv4</type>
      <receiveBufferSize>4194304</receiveBufferSize>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="client" is_default_profile="true">
    <rtps>
      <userTransports>
        <transport_id>roomy_udp</transport_id>
      </userTransports>
    </rtps>
  </participant>
</profiles>
