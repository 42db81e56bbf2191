ringtail_test(actors
  SOURCES command_queue_test.cpp planner_test.cpp ring_budget_test.cpp service_test.cpp
          session_test.cpp task_test.cpp trigger_model_test.cpp
  USES ringtail_actors)

# Apart, since it needs the whole product.
ringtail_test(embedding
  SOURCES embedding_test.cpp
  USES ringtail_actors Ringtail::service
  NEEDS ringtail_cli scripted)
