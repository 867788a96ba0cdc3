<?xml version="1.0" encoding="UTF-8"?>
<!-- For a node that commands call. A new process often misses the one reply to its greeting, since
     Fast DDS greets before it listens. It then waits for the node's next announcement, which by
     default may be 3 s away: too long for a stop. -->
<profiles xmlns="http://www.eprosima.com">
  <participant profile_name="server" is_default_profile="true">
    <rtps>
      <builtin>
        <discovery_config>
          <leaseAnnouncement>
            <sec>0</sec>
            <nanosec>250000000</nanosec>
          </leaseAnnouncement>
        </discovery_config>
      </builtin>
    </rtps>
  </participant>
</profiles>
