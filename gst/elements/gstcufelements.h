/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "gst/gstcuf.h"

GST_ELEMENT_REGISTER_DECLARE (cudacanny);
GST_ELEMENT_REGISTER_DECLARE (cudacompare);
GST_ELEMENT_REGISTER_DECLARE (cudadraw);
GST_ELEMENT_REGISTER_DECLARE (cudamirror);
GST_ELEMENT_REGISTER_DECLARE (cudaremap);
GST_ELEMENT_REGISTER_DECLARE (cudaresize);
GST_ELEMENT_REGISTER_DECLARE (cudatensor);
GST_ELEMENT_REGISTER_DECLARE (cudatensorsplit);
GST_ELEMENT_REGISTER_DECLARE (cudaundistort);
GST_ELEMENT_REGISTER_DECLARE (cudawarpaffine);
GST_ELEMENT_REGISTER_DECLARE (cudawarpperspective);
