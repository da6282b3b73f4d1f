#include <iostream>
#include <memory>
#include <regex>
#include <vector>

struct Shape {
    virtual ~Shape() = default;
    virtual double area(double size) const = 0;
};
struct Circle : Shape {
    double area(double size) const override { return 3.14159 * size * size; }
};

int main(int argc, char **argv)
{
    std::vector<std::unique_ptr<Shape>> shapes;
    shapes.push_back(std::make_unique<Circle>());
    for (const auto &shape : shapes)
        std::cout << shape->area(argc) << std::regex_search(argv[0], std::regex("[a-z]+")) << '\n';
}
