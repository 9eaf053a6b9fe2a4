#ifndef ADAPTER_SETTINGS_H
#define ADAPTER_SETTINGS_H

/* Texts are arrays of this size: a pointer would mean nothing in an object file. */
enum { SETTING_TEXT_BYTES = 1024 };

#endif
