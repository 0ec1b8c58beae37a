<?xml version="1.0"?>
<opencv_storage>
<!-- The second of a pair -->
<image_size>600 400</image_size>
<model>"plumb bob"</model>
<M2 type_id="opencv-matrix">
  <rows>3</rows>
  <cols>3</cols>
  <data>
    410.5 0. 301.2 0. 405.1 195.7 0. 0. 1.</data></M2>
<D2><_>-0.28</_><_>0.07</_><_>0.</_><_>0.</_></D2>
<R2>1 0 0 0 1 0 0 0 1</R2>
<P2>380 0 290 -45 0 380 201 0 0 0 1 0</P2>
</opencv_storage>
