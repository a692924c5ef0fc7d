// A small path tracer, as an everyday kernel of 200 lines to time the compiler on.
#ifndef RENDER_TYPES
#define RENDER_TYPES

#define MAX_BOUNCES 6
#define FAR 1e20f
#define EPSILON 1e-3f
#define SQUARE(x) ((x) * (x))

typedef enum { DIFFUSE, MIRROR, GLASS } Material;

typedef struct {
    float3 origin;
    float3 direction;
} Ray;

typedef struct {
    float3 centre;
    float3 colour;
    float3 emission;
    float radius;
    int material;
} Sphere;

typedef struct {
    float3 position;
    float3 normal;
    float distance;
    int sphere;
} Hit;

constant float3 SKY_LOW = (float3)(1.0f, 1.0f, 1.0f);
constant float3 SKY_HIGH = (float3)(0.5f, 0.7f, 1.0f);

#endif

uint render_scramble(uint x)
{
    x ^= x >> 16;
    x *= 0x7feb352du;
    x ^= x >> 15;
    x *= 0x846ca68bu;
    return x ^ (x >> 16);
}

float render_random(uint *state)
{
    *state = render_scramble(*state + 0x9e3779b9u);
    return (*state >> 8) * (1.0f / 16777216.0f);
}

float render_distance_to(global const Sphere *sphere, const Ray *ray)
{
    float3 offset = sphere->centre - ray->origin;
    float along = dot(offset, ray->direction);
    float square = SQUARE(along) - dot(offset, offset) + SQUARE(sphere->radius);
    if (square < 0.0f)
        return FAR;
    float half_chord = sqrt(square);
    if (along - half_chord > EPSILON)
        return along - half_chord;
    return along + half_chord > EPSILON ? along + half_chord : FAR;
}

bool render_find_hit(global const Sphere *spheres, int count, const Ray *ray, Hit *hit)
{
    hit->distance = FAR;
    for (int i = 0; i < count; i++) {
        float d = render_distance_to(&spheres[i], ray);
        if (d < hit->distance) {
            hit->distance = d;
            hit->sphere = i;
        }
    }
    if (hit->distance == FAR)
        return false;
    hit->position = ray->origin + hit->distance * ray->direction;
    hit->normal = normalize(hit->position - spheres[hit->sphere].centre);
    return true;
}

float3 render_scatter(float3 normal, uint *state)
{
    float angle = 2.0f * M_PI_F * render_random(state);
    float square = render_random(state);
    float radius = sqrt(square);
    float3 axis = fabs(normal.x) > 0.1f ? (float3)(0, 1, 0) : (float3)(1, 0, 0);
    float3 u = normalize(cross(axis, normal));
    float3 v = cross(normal, u);
    return u * (cos(angle) * radius) + v * (sin(angle) * radius) + normal * sqrt(1 - square);
}

float3 render_reflect(float3 direction, float3 normal)
{
    return direction - 2.0f * dot(direction, normal) * normal;
}

float3 render_refract(float3 direction, float3 normal, uint *state)
{
    bool entering = dot(direction, normal) < 0.0f;
    float ratio = entering ? 1.0f / 1.5f : 1.5f;
    if (!entering)
        normal = -normal;
    float cosine = -dot(direction, normal);
    float square = 1.0f - SQUARE(ratio) * (1.0f - SQUARE(cosine));
    float reflectance = 0.04f + 0.96f * pow(1.0f - cosine, 5.0f);
    if (square < 0.0f || render_random(state) < reflectance)
        return render_reflect(direction, normal);
    return ratio * direction + (ratio * cosine - sqrt(square)) * normal;
}

float3 render_sky(float3 direction)
{
    return mix(SKY_LOW, SKY_HIGH, 0.5f * (direction.y + 1.0f));
}

float3 render_trace(global const Sphere *spheres, int count, Ray ray, uint *state)
{
    float3 light = 0.0f;
    float3 weight = 1.0f;
    for (int bounce = 0; bounce < MAX_BOUNCES; bounce++) {
        Hit hit;
        if (!render_find_hit(spheres, count, &ray, &hit))
            return light + weight * render_sky(ray.direction);

        global const Sphere *sphere = &spheres[hit.sphere];
        light += weight * sphere->emission;
        weight *= sphere->colour;
        ray.origin = hit.position;
        switch (sphere->material) {
        case DIFFUSE:
            ray.direction = render_scatter(hit.normal, state);
            break;
        case MIRROR:
            ray.direction = render_reflect(ray.direction, hit.normal);
            break;
        default:
            ray.direction = render_refract(ray.direction, hit.normal, state);
            break;
        }

        // Dim paths end at random, and those that go on make up for them.
        if (bounce < 2)
            continue;
        float survival = fmax(weight.x, fmax(weight.y, weight.z));
        if (render_random(state) > survival)
            break;
        weight /= survival;
    }
    return light;
}

Ray render_camera(float2 pixel, float2 size, float3 eye, float zoom)
{
    float2 screen = (2.0f * pixel - size) / size.y;
    Ray ray;
    ray.origin = eye;
    ray.direction = normalize((float3)(screen.x, -screen.y, -zoom));
    return ray;
}

uchar4 render_encode(float3 light, float exposure)
{
    float3 mapped = 1.0f - exp(-light * exposure);
    float3 gamma = native_powr(clamp(mapped, 0.0f, 1.0f), (float3)(1.0f / 2.2f));
    return convert_uchar4_sat((float4)(gamma, 1.0f) * 255.0f + 0.5f);
}

kernel void render_image(global const Sphere *spheres,
                         int count,
                         float3 eye,
                         float zoom,
                         float exposure,
                         int samples,
                         global uchar4 *image,
                         global uint *brightness)
{
    local uint group_brightness;
    int x = get_global_id(0), y = get_global_id(1);
    int width = get_global_size(0), height = get_global_size(1);
    bool is_first = get_local_id(0) == 0 && get_local_id(1) == 0;
    if (is_first)
        group_brightness = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    uint state = render_scramble(y * width + x);
    float3 light = 0.0f;
    for (int sample = 0; sample < samples; sample++) {
        float2 pixel = (float2)(x + render_random(&state), y + render_random(&state));
        Ray ray = render_camera(pixel, (float2)(width, height), eye, zoom);
        light += render_trace(spheres, count, ray, &state);
    }
    uchar4 colour = render_encode(light / (float)samples, exposure);
    image[y * width + x] = colour;

    atomic_add(&group_brightness, colour.x + colour.y + colour.z);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (is_first)
        atomic_add(brightness, group_brightness);
}
