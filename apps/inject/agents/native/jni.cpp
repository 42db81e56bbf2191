// The native methods of org.lttng.ust.agent.ringtail.Native. Text comes as UTF-8 bytes, since
// JNI's own conversion writes characters beyond the basic plane in a form that no reader takes.

#include <jni.h>
#include <ringtail/context.h>

#include <bit>
#include <forward_list>
#include <string>

#include "apps/inject/agents/native/loggers.hpp"

namespace ringtail::agent {
namespace {

/// A Java array, readable to the end of the scope. Null for null, and when memory is short.
class JavaBytes {
 public:
  JavaBytes(JNIEnv* env, jbyteArray array)
      : env_(env),
        array_(array),
        bytes_(array != nullptr ? env->GetByteArrayElements(array, nullptr) : nullptr) {}
  JavaBytes(const JavaBytes&) = delete;
  JavaBytes& operator=(const JavaBytes&) = delete;
  ~JavaBytes() {
    if (bytes_ != nullptr) {
      env_->ReleaseByteArrayElements(array_, bytes_, JNI_ABORT);
    }
  }

  const char* data() const { return reinterpret_cast<const char*>(bytes_); }
  std::size_t size() const { return bytes_ != nullptr ? env_->GetArrayLength(array_) : 0; }

 private:
  JNIEnv* env_;
  jbyteArray array_;
  jbyte* bytes_;
};

/// The record that this thread is writing, during which contexts are asked for.
struct Emission {
  JNIEnv* env;
  jclass native;
  std::forward_list<std::string> context_texts;
};
thread_local Emission* emission;

/// `data` numbers the provider. Java answers with a kind, then a text or the 8 bytes of a number.
void supply_context(void* data, const char* name, ringtail_value* value) noexcept try {
  if (emission == nullptr) {
    return;
  }
  JNIEnv* env = emission->env;
  static auto* const retrieve =
      env->GetStaticMethodID(emission->native, "context", "(ILjava/lang/String;)[B");
  if (env->PushLocalFrame(2) == JNI_OK) {
    jstring key = env->NewStringUTF(name);
    const auto provider = static_cast<jint>(reinterpret_cast<std::intptr_t>(data));
    jobject answer = key != nullptr
                         ? env->CallStaticObjectMethod(emission->native, retrieve, provider, key)
                         : nullptr;
    if (env->ExceptionCheck() == JNI_FALSE && answer != nullptr) {
      if (const JavaBytes bytes(env, static_cast<jbyteArray>(answer)); bytes.size() > 1) {
        const std::string& kept =
            emission->context_texts.emplace_front(bytes.data() + 1, bytes.size() - 1);
        value->kind = static_cast<ringtail_value_kind>(bytes.data()[0]);
        if (value->kind == RINGTAIL_VALUE_STRING) {
          value->as.string = kept.c_str();
        } else {
          kept.copy(reinterpret_cast<char*>(&value->as), sizeof value->as);
        }
      }
    }
    env->PopLocalFrame(nullptr);
  }
  // A retriever that throws gives no value, and the record is still written.
  env->ExceptionClear();
} catch (const std::bad_alloc&) {
  value->kind = RINGTAIL_VALUE_NONE;
}

}  // namespace
}  // namespace ringtail::agent

using ringtail::agent::JavaBytes;
using ringtail::agent::LoggerSite;

#define RINGTAIL_NATIVE(name) Java_org_lttng_ust_agent_ringtail_Native_##name

extern "C" {

JNIEXPORT jlong RINGTAIL_NATIVE(site)(JNIEnv* env, jclass /*native*/, jbyteArray event,
                                      jbyteArray logger, jint level) {
  const JavaBytes name(env, event);
  // Declaring waits for the daemon, which a context retriever that logs must not.
  if (name.data() == nullptr || ringtail::agent::emission != nullptr) {
    return 0;
  }
  return std::bit_cast<jlong>(
      ringtail_agent_site(name.data(), JavaBytes(env, logger).data(), level));
}

JNIEXPORT void RINGTAIL_NATIVE(announce)(JNIEnv* env, jclass /*native*/, jbyteArray event,
                                         jbyteArray loggers) {
  if (const JavaBytes name(env, event); name.data() != nullptr) {
    const JavaBytes list(env, loggers);
    ringtail_agent_announce(name.data(), list.data(), list.size());
  }
}

JNIEXPORT jboolean RINGTAIL_NATIVE(isArmed)(JNIEnv* /*env*/, jclass /*native*/, jlong site) {
  using namespace ringtail::agent;
  return is_armed(*std::bit_cast<const LoggerSite*>(site)) && emission == nullptr ? JNI_TRUE
                                                                                  : JNI_FALSE;
}

JNIEXPORT void RINGTAIL_NATIVE(emit)(JNIEnv* env, jclass native, jlong site, jbyteArray texts,
                                     jlong first, jlong second, jlong third) {
  using namespace ringtail::agent;
  if (const JavaBytes list(env, texts); list.data() != nullptr) {
    Emission current{env, native};
    emission = &current;
    ringtail_agent_emit(std::bit_cast<const LoggerSite*>(site), list.data(), list.size(), first,
                        second, third);
    emission = nullptr;
  }
}

JNIEXPORT jboolean RINGTAIL_NATIVE(addProvider)(JNIEnv* env, jclass /*native*/, jbyteArray name,
                                                jint provider) {
  return ringtail_context_add(JavaBytes(env, name).data(), ringtail::agent::supply_context,
                              std::bit_cast<void*>(std::intptr_t{provider})) == 0
             ? JNI_TRUE
             : JNI_FALSE;
}

JNIEXPORT void RINGTAIL_NATIVE(removeProvider)(JNIEnv* env, jclass /*native*/, jbyteArray name) {
  ringtail_context_remove(JavaBytes(env, name).data());
}

}  // extern "C"
