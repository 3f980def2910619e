<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-mlab">
    <comment>mlab run</comment>
    <icon name="mlab"/>
    <glob pattern="*.mlab"/>
  </mime-type>
  <mime-type type="application/x-mlab-lesson">
    <comment>mlab lesson</comment>
    <icon name="mlab"/>
    <glob pattern="*.mlesson"/>
  </mime-type>
</mime-info>
