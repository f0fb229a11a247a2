/* OpenBLAS without threads hands out its work areas with no lock, so two chains could get the same one. The
 * linker sends its requests here (--wrap): they take turns, and each thread keeps one area to itself. */
#include <pthread.h>

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming)
void *__real_blas_memory_alloc(int position), *__wrap_blas_memory_alloc(int position);
void __real_blas_memory_free(void *area), __wrap_blas_memory_free(void *area);

static pthread_mutex_t pool_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_key_t spare_area;

static void return_area(void *area) {
    pthread_mutex_lock(&pool_lock);
    __real_blas_memory_free(area);
    pthread_mutex_unlock(&pool_lock);
}

__attribute__((constructor)) static void create_spare_area(void) {
    pthread_key_create(&spare_area, return_area);
}

void *__wrap_blas_memory_alloc(int position) {
    void *area = pthread_getspecific(spare_area);
    pthread_setspecific(spare_area, NULL);
    if (area) return area;
    pthread_mutex_lock(&pool_lock);
    area = __real_blas_memory_alloc(position);
    pthread_mutex_unlock(&pool_lock);
    return area;
}

void __wrap_blas_memory_free(void *area) {
    if (pthread_getspecific(spare_area) || pthread_setspecific(spare_area, area) != 0) return_area(area);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming)
