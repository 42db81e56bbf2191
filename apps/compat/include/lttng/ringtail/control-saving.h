/* Saving and loading sessions. A null session name stands for every session, and a null URL for
 * LTTng's usual folders. */
#ifndef RINGTAIL_LTTNG_CONTROL_SAVING_H
#define RINGTAIL_LTTNG_CONTROL_SAVING_H

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

struct lttng_save_session_attr;
struct lttng_save_session_attr* lttng_save_session_attr_create(void);
void lttng_save_session_attr_destroy(struct lttng_save_session_attr* attr);
const char* lttng_save_session_attr_get_session_name(struct lttng_save_session_attr* attr);
const char* lttng_save_session_attr_get_output_url(struct lttng_save_session_attr* attr);
int lttng_save_session_attr_get_overwrite(struct lttng_save_session_attr* attr);
int lttng_save_session_attr_set_session_name(struct lttng_save_session_attr* attr,
                                             const char* text);
int lttng_save_session_attr_set_output_url(struct lttng_save_session_attr* attr, const char* text);
int lttng_save_session_attr_set_overwrite(struct lttng_save_session_attr* attr, int overwrite);
int lttng_save_session(struct lttng_save_session_attr* attr);

struct lttng_load_session_attr;
struct lttng_load_session_attr* lttng_load_session_attr_create(void);
void lttng_load_session_attr_destroy(struct lttng_load_session_attr* attr);
const char* lttng_load_session_attr_get_session_name(struct lttng_load_session_attr* attr);
const char* lttng_load_session_attr_get_input_url(struct lttng_load_session_attr* attr);
const char* lttng_load_session_attr_get_override_session_name(struct lttng_load_session_attr* attr);
const char* lttng_load_session_attr_get_override_url(struct lttng_load_session_attr* attr);
const char* lttng_load_session_attr_get_override_ctrl_url(struct lttng_load_session_attr* attr);
const char* lttng_load_session_attr_get_override_data_url(struct lttng_load_session_attr* attr);
int lttng_load_session_attr_get_overwrite(struct lttng_load_session_attr* attr);
int lttng_load_session_attr_set_session_name(struct lttng_load_session_attr* attr,
                                             const char* text);
int lttng_load_session_attr_set_input_url(struct lttng_load_session_attr* attr, const char* text);
int lttng_load_session_attr_set_override_session_name(struct lttng_load_session_attr* attr,
                                                      const char* text);
int lttng_load_session_attr_set_override_url(struct lttng_load_session_attr* attr,
                                             const char* text);
int lttng_load_session_attr_set_override_ctrl_url(struct lttng_load_session_attr* attr,
                                                  const char* text);
int lttng_load_session_attr_set_override_data_url(struct lttng_load_session_attr* attr,
                                                  const char* text);
int lttng_load_session_attr_set_overwrite(struct lttng_load_session_attr* attr, int overwrite);
int lttng_load_session(struct lttng_load_session_attr* attr);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
