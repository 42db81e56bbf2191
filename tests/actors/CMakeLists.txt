ringtail_test(actors
  SOURCES embedding_test.cpp planner_test.cpp service_test.cpp session_turns_test.cpp
          ring_budget_test.cpp trigger_model_test.cpp
  USES ringtail_actors ringtail_client_actor Ringtail::service
  NEEDS ringtail_cli scripted)
