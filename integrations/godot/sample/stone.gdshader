// Blocks of stone, each of its own shade, with a joint between them.
shader_type spatial;

uniform vec3 colour : source_color;
uniform vec3 block = vec3(1.0);

varying vec3 place;

void vertex() {
	// Just inside the face, so that a joint never lies in it.
	place = ((MODEL_MATRIX * vec4(VERTEX, 1.0)).xyz - NORMAL * 0.1) / block;
}

void fragment() {
	float shade = fract(sin(dot(floor(place), vec3(12.9, 78.2, 37.7))) * 437.5);
	vec3 edge = min(fract(place), 1.0 - fract(place)) * block;
	float joint = smoothstep(0.0, 0.035, min(edge.x, min(edge.y, edge.z)));
	ALBEDO = colour * (0.8 + 0.3 * shade) * (0.6 + 0.4 * joint);
}
