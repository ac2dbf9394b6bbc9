/* How a front or a worker reaches its farm. Each text but `farm` may be null. */
#ifndef PH_FARM_SETTINGS_H
#define PH_FARM_SETTINGS_H

typedef struct {
    const char *url;         /* One, or several with commas between them. */
    const char *credentials; /* These four are paths. */
    const char *authority;
    const char *certificate;
    const char *private_key;
    const char *farm; /* A name that keeps farms on one broker apart. */
    unsigned replicas;
    unsigned tries;  /* The crashes or faults of workers after which a job fails. */
    double ack_wait; /* A worker that is silent for so many seconds is taken to have crashed. */
} ph_farm_settings;

#endif
