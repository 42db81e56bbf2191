/* Undoes enter.h. There is no include guard. */

#pragma GCC system_header

#pragma pack(pop)
RINGTAIL_NAMES_(RINGTAIL_RESTORE_MACRO_)
