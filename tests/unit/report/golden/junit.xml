<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="cudalab">
  <testsuite name="first" tests="1" failures="0" errors="0" skipped="0" time="0">
    <properties>
      <property name="status" value="pass"/>
      <property name="points" value="6/6"/>
    </properties>
    <testcase classname="first" name="output" time="0"/>
  </testsuite>
  <testsuite name="pipe" tests="3" failures="1" errors="0" skipped="1" time="0">
    <properties>
      <property name="status" value="fail"/>
      <property name="points" value="6/10"/>
    </properties>
    <testcase classname="pipe" name="output" time="0"/>
    <testcase classname="pipe" name="races" time="0">
      <failure message="no races">case two has a race
labs/pipe/pipe.cu:4
  | cudaMemcpyAsync(d_in, a, bytes, cudaMemcpyHostToDevice, copy);
help: wait for an event

error[stream-race]: the upload of chunk 2 can overwrite `d_in` while the kernel for chunk 0 still reads it
  labs/pipe/pipe.cu:5  reads bytes 0..65535 on stream 2
    | add&lt;&lt;&lt;blocks, 256, 0, compute&gt;&gt;&gt;(d_in);
  labs/pipe/pipe.cu:4  writes them on stream 1
    | cudaMemcpyAsync(d_in, a, bytes, cudaMemcpyHostToDevice, copy);
  note: nothing orders the two
  help: record an event after the kernel, and make stream 1 wait for it before the buffer is reused

printed on case two:
  | n = 2
</failure>
    </testcase>
    <testcase classname="pipe" name="overlap" time="0">
      <skipped message="copies overlap"></skipped>
    </testcase>
  </testsuite>
  <testsuite name="old" tests="1" failures="1" errors="0" skipped="0" time="0">
    <properties>
      <property name="status" value="fail"/>
      <property name="points" value="0/4"/>
    </properties>
    <testcase classname="old" name="output" time="0">
      <failure message="output is right">it does not compile

old.cu(3): error: identifier &quot;cudaThreadSynchronize&quot; is undefined
note: CUDA 13 removed it; call cudaDeviceSynchronize
</failure>
    </testcase>
  </testsuite>
  <testsuite name="absent" tests="1" failures="1" errors="0" skipped="0" time="0">
    <properties>
      <property name="status" value="missing"/>
      <property name="points" value="0/5"/>
    </properties>
    <testcase classname="absent" name="graded" time="0">
      <failure message="missing">absent.cu was not handed in
</failure>
    </testcase>
  </testsuite>
  <testsuite name="texture" tests="1" failures="0" errors="1" skipped="0" time="0">
    <properties>
      <property name="status" value="unsupported"/>
      <property name="points" value="not graded"/>
    </properties>
    <testcase classname="texture" name="graded" time="0">
      <error message="course staff must grade this lab by hand">Course staff must grade this lab: it uses a CUDA feature that cudalab does not support. That is not a mistake in the answer.
textures are not supported
</error>
    </testcase>
  </testsuite>
  <testsuite name="faulty" tests="1" failures="0" errors="1" skipped="0" time="0">
    <properties>
      <property name="status" value="error"/>
      <property name="points" value="not graded"/>
    </properties>
    <testcase classname="faulty" name="graded" time="0">
      <error message="course staff must grade this lab by hand">Course staff must grade this lab: cudalab could not grade it, so it has no score yet.
lab.yaml:3: unknown key `titel`
</error>
    </testcase>
  </testsuite>
</testsuites>
