<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="cudalab">
  <testsuite name="one" tests="5" failures="0" errors="0" skipped="0" time="0">
    <properties>
      <property name="status" value="pass"/>
      <property name="points" value="6/6"/>
    </properties>
    <testcase classname="one" name="output" time="0"/>
    <testcase classname="one" name="findings" time="0"/>
    <testcase classname="one" name="on-device" time="0"/>
    <testcase classname="one" name="finished" time="0"/>
    <testcase classname="one" name="released" time="0"/>
  </testsuite>
</testsuites>
